# Measured effects of interventions on gait, and the scenarios that state them. The figures are
# their sources'; the scenarios and what they assume are ours. docs/measures.md explains the keys.
#
# Every study is modelled with the generic body of 75.2 kg, so a share of body mass is of that.
# A metabolic cost that its source calls neither net nor gross is taken as net, unless its size says
# otherwise.

# The defaults had been compared with measurements of these kinds, so they could not be sealed.
seen_before: [carried load, slope, shoe mass, hip abductor nerve block]
# A third of all kinds, rounded up: of the others, those whose names have the lowest SHA-256.
sealed:
  - spring between the shoes
  - arm swing
  - push-off restricted
  - passive ankle spring
  - knee locked

studies:
  - intervention: carried load
    source: Silder, Delp & Besier 2013, J Biomech, doi 10.1016/j.jbiomech.2013.06.020
    url: https://raw.githubusercontent.com/stingjp/muscleEnergyModel/f5af544c4bcd3e901e01dfa377da7fc15177be2b/experimentalMetabolics_all.csv
    seen: Each person's change, in data compiled by J. Stingel and by Slade et al. 2019.
    assumed: >-
      The load is at the trunk's mass centre. People's own speeds, 1.29 m/s on average, are 1.3.
      The measured forces have 30 bins a cycle, which blunts their peaks.
    scenario: {speed: 1.3}
    effects:
      - {condition: 10 % of body mass, after: {body: {loads: {torso: {mass_kg: 7.52}}}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 8.9, sd: 20.6, people: 26}
      - {condition: 20 % of body mass, after: {body: {loads: {torso: {mass_kg: 15.03}}}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 12.3, sd: 17.6, people: 25}
      - {condition: 30 % of body mass, after: &heavy {body: {loads: {torso: {mass_kg: 22.55}}}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 27.0, sd: 28.3, people: 25,
         disagreement: "This is 2.7 W for each kg of load, and Huang & Kuo found 7.6."}
      - {condition: 30 % of body mass, after: *heavy,
         measure: first_force_peak_bw, unit: "%", measured: 24.8, sd: 4.4, people: 13}
      - {condition: 30 % of body mass, after: *heavy,
         measure: second_force_peak_bw, unit: "%", measured: 25.2, sd: 2.6, people: 13}

  - intervention: carried load, running
    kind: carried load
    source: Silder, Stanford loaded running
    url: https://raw.githubusercontent.com/stingjp/muscleEnergyModel/f5af544c4bcd3e901e01dfa377da7fc15177be2b/experimentalMetabolics_all.csv
    seen: Each person's change, in data compiled by J. Stingel.
    assumed: The load is at the trunk's mass centre. People's own speeds, 3.0 to 3.8 m/s, are 3.4.
    scenario: {speed: 3.4}
    effects:
      - {condition: 30 % of body mass, after: *heavy,
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 17.2, sd: 12.2, people: 10}

  - intervention: carried load
    source: Dembia et al. 2017, PLoS ONE 12:e0180320
    url: https://raw.githubusercontent.com/stingjp/muscleEnergyModel/f5af544c4bcd3e901e01dfa377da7fc15177be2b/experimentalMetabolics_all.csv
    seen: Each person's change, in data compiled by J. Stingel.
    assumed: The load is at the trunk's mass centre. The power, 5.71 W/kg unloaded, is gross.
    effects:
      - {condition: 38 kg at a matched speed, before: {speed: 1.48},
         after: {speed: 1.48, body: {loads: {torso: {mass_kg: 38}}}},
         measure: metabolic_power_w_per_kg, unit: "%", measured: 44.6, sd: 12.7, people: 6}
      - {condition: 38 kg at a free speed, before: {speed: free},
         after: {speed: free, body: {loads: {torso: {mass_kg: 38}}}},
         measure: speed_mps, unit: m/s, measured: -0.19, sd: 0.12, people: 7, baseline: 1.46}

  - intervention: carried load
    source: Huang & Kuo 2014, J Exp Biol 217:605
    url: https://pmc.ncbi.nlm.nih.gov/articles/PMC3922835
    seen: The abstract.
    assumed: >-
      The slope over loads is that from none to the heaviest, 40 % of body mass. The backpack is
      0.15 m behind the trunk's mass centre.
    scenario: {speed: 1.25}
    effects:
      - {condition: backpack, after: {body: {loads: {torso: {mass_kg: 30.07, forward_m: -0.15}}}},
         measure: net_metabolic_power_w_per_kg, per: 0.4, unit: W per kg of load, measured: 7.6,
         people: 8, disagreement: "Silder's data give 2.7 W for each kg."}

  - intervention: slope
    source: Silder et al., incline walking, PMC4504736
    url: https://raw.githubusercontent.com/stingjp/muscleEnergyModel/f5af544c4bcd3e901e01dfa377da7fc15177be2b/experimentalMetabolics_all.csv
    seen: Each person's change, in data compiled by J. Stingel and by Slade et al. 2019.
    assumed: >-
      People's own speeds, 1.29 m/s on average, are 1.3. The measured forces have 30 bins a cycle,
      which blunts their peaks.
    scenario: {speed: 1.3}
    effects:
      - {condition: grade of +5 %, after: {slope_percent: 5},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 55.8, sd: 19.0, people: 14}
      - {condition: grade of +10 %, after: {slope_percent: 10},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 127.1, sd: 44.8, people: 14,
         disagreement: "This is 2.9 J/kg/m, which Koelewijn et al. found already at +8 %."}
      - {condition: grade of +10 %, after: {slope_percent: 10},
         measure: first_force_peak_bw, unit: "%", measured: -6.9, sd: 5.9, people: 13}
      - {condition: grade of +10 %, after: {slope_percent: 10},
         measure: second_force_peak_bw, unit: "%", measured: 2.5, sd: 7.7, people: 13}

  - intervention: slope
    source: Koelewijn, Heinrich & van den Bogert 2019, PLoS ONE 14:e0222037
    url: https://raw.githubusercontent.com/MaartenAfschrift/PredSim_gait_conditions/9108463e6b55b3e7a1245fc65f6fcee5f5888da2/ExperimentalData/Koelewijn2019/DataTableKoelewijn.mat
    seen: Each person's change, in a table by M. Afschrift.
    assumed: The cost, 3.22 J/kg/m on the level, is gross.
    scenario: {speed: 1.3}
    effects:
      - {condition: grade of +8 %, after: {slope_percent: 8},
         measure: cost_of_transport, unit: "%", measured: 89.2, sd: 20.9, people: 12,
         disagreement: "This is 2.9 J/kg/m, which Silder et al. found only at +10 %."}
      - {condition: grade of +8 %, after: {slope_percent: 8},
         measure: stride_frequency_hz, unit: "%", measured: -3.3, sd: 3.5, people: 12}
      - {condition: grade of −8 %, after: {slope_percent: -8},
         measure: cost_of_transport, unit: "%", measured: -36.6, sd: 8.6, people: 11,
         disagreement: "This is −1.2 J/kg/m, and Minetti et al. found −0.83 at −10 %, more slowly."}
      - {condition: grade of −8 %, after: {slope_percent: -8},
         measure: stride_frequency_hz, unit: "%", measured: 2.9, sd: 2.5, people: 12}

  - intervention: slope
    source: Franz & Kram, Gait Posture 35:143, table 1
    url: https://pmc.ncbi.nlm.nih.gov/articles/PMC3262943/table/T1
    seen: The table, whose uphill columns had lost their headings.
    assumed: The standard error is that of two independent means, each known to 0.015 Hz.
    scenario: {speed: 1.25}
    effects:
      - {condition: slope of −9°, after: {slope_percent: -15.84},
         measure: stride_frequency_hz, unit: Hz, measured: 0.06, se: 0.021, baseline: 0.93}
      - {condition: slope of +6°, after: {slope_percent: 10.51},
         measure: stride_frequency_hz, unit: Hz, measured: -0.02, se: 0.021, baseline: 0.93}

  - intervention: slope
    source: &minetti Minetti et al. 2002, J Appl Physiol 93:1039
    url: &minetti_url https://chloe.cnr.it/s/BiDiAr/resource/15643.txt
    seen: The abstract.
    assumed: >-
      The cheapest speed is 1.0 m/s downhill, as on the level. The SD is that of two independent
      groups.
    scenario: {speed: 1.0}
    effects:
      - {condition: grade of −10 %, after: {slope_percent: -10}, measure: net_cost_of_transport,
         unit: J/kg/m, measured: -0.83, sd: 0.62, people: 10, baseline: 1.64,
         disagreement: "Koelewijn et al. found −1.2 J/kg/m at −8 %, and at 1.3 m/s."}

  - intervention: slope, running
    kind: slope
    source: *minetti
    url: *minetti_url
    seen: The abstract.
    assumed: Its several speeds are 3 m/s. The SD is that of two independent groups.
    scenario: {speed: 3}
    effects:
      - {condition: grade of −20 %, after: {slope_percent: -20}, measure: net_cost_of_transport,
         unit: J/kg/m, measured: -1.67, sd: 0.43, people: 10, baseline: 3.40}

  - intervention: slope, running
    kind: slope
    source: Gottschall & Kram 2005, J Biomech 38:445
    url: https://www.scribd.com/document/394098972/J-Biomechanics-38-445-452-2005-Inclination-x-Declination
    seen: The abstract.
    assumed: In a run without an impact peak, the force's only peak stands for it.
    scenario: {speed: 3}
    effects:
      - {condition: slope of −9°, after: {slope_percent: -15.84},
         measure: peak_braking_bw, unit: "%", measured: 73, people: 10}
      - {condition: slope of −9°, after: {slope_percent: -15.84},
         measure: impact_peak_bw, unit: "%", measured: 54, people: 10}
      - {condition: slope of +9°, after: {slope_percent: 15.84},
         measure: push_off_bw, unit: "%", measured: 75, people: 10}

  - intervention: spring between the shoes
    source: Stingel et al. 2023, bioRxiv 2023.04.03.535498
    url: https://raw.githubusercontent.com/stingjp/muscleEnergyModel/f5af544c4bcd3e901e01dfa377da7fc15177be2b/experimentalMetabolics_all.csv
    seen: Each person's change of power, and the mean curves of the angles.
    assumed: The band has 120 N/m, and is slack up to a quarter of a leg of 0.92 m.
    scenario: {speed: 2.67}
    effects:
      - {condition: elastic band,
         after: &band {body: {spring_between_feet: {stiffness_n_per_m: 120, slack_length_m: 0.23}}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: -8.3, sd: 3.7, people: 7,
         disagreement: "These are the paper's 7 runners. All 11 in its data give about −4 %."}
      - {condition: elastic band, after: *band,
         measure: knee_flexion_deg, unit: °, measured: -15.9, people: 7}

  - intervention: imposed step width
    source: Donelan, Kram & Kuo 2001, Proc Biol Sci 268:1985
    url: https://www.meta.org/papers/mechanical-and-metabolic-determinants-of-the/11571044
    seen: The abstract.
    assumed: The speed is 1.25 m/s, and a leg is 0.92 m long.
    scenario: {speed: 1.25}
    effects:
      - {condition: from 0.15 to 0.45 leg lengths,
         before: {step_width_m: 0.138}, after: {step_width_m: 0.414},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 45}
      - {condition: from 0.10 to 0 leg lengths,
         before: {step_width_m: 0.092}, after: {step_width_m: 0},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 8}

  - intervention: arm swing
    source: &collins Collins, Adamczyk & Kuo 2009, Proc Biol Sci 276:3679
    url: http://www.andrew.cmu.edu/user/shc17/Arm_Swinging/ArmSwinging_experiment_videos.html
    seen: The first author's page. The speed is second-hand.
    assumed: The arms hang at the sides.
    scenario: {speed: 1.25}
    effects:
      - {condition: arms bound, after: {body: {arms: bound}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 7, people: 10}
      - {condition: arms held still, after: {body: {arms: held}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 12, people: 10}

  - intervention: arm swing, running
    kind: arm swing
    source: "The metabolic cost of human running: is swinging the arms worth it? J Exp Biol 217:2456"
    url: https://cob.silverchair.com/jeb/article/217/14/2456/12120/The-metabolic-cost-of-human-running-is-swinging
    seen: The abstract.
    assumed: The speed is 3 m/s. The arms are turned in by 60°, with the elbows bent by 110°.
    scenario: {speed: 3}
    effects:
      - condition: arms across the chest
        after:
          body:
            arms: held
            joints:
              arm_rot: {locked_deg: 60, held_by: person}
              elbow_flex: {locked_deg: 110, held_by: person}
        measure: net_metabolic_power_w_per_kg
        unit: "%"
        measured: 9

  - intervention: passive ankle spring
    source: Collins, Wiggin & Sawicki 2015, Nature, doi 10.1038/nature14288
    url: https://www.nature.com/articles/nature14288
    seen: The abstract. The speed is second-hand.
    assumed: >-
      The solve chooses the best stiffness, as the study did. The spring resists dorsiflexion past
      neutral in stance. Each device weighs 0.45 kg, and is set against none. The stated ± 2.6 is a
      standard error.
    scenario: {speed: 1.25}
    effects:
      - condition: clutched, at the best stiffness
        after:
          body:
            springs: {ankle_angle: {stiffness_nm_per_rad: free, acts: above, clutch: stance}}
            loads: {tibia: {mass_kg: 0.45, up_m: -0.15}}
        measure: net_metabolic_power_w_per_kg
        unit: "%"
        measured: -7.2
        se: 2.6
        disagreement: The best of Nuckols & Sawicki's springs saved 4.2 %.

  - intervention: passive ankle spring
    source: Nuckols & Sawicki 2020, J NeuroEng Rehabil 17:75
    url: https://pmc.ncbi.nlm.nih.gov/articles/PMC7294672
    seen: The abstract.
    assumed: >-
      The spring resists dorsiflexion past neutral in stance. It is set against the same device
      without stiffness, whose mass is left out of both.
    scenario: {speed: 1.25}
    effects:
      - {condition: 50 N·m/rad on both ankles,
         after: {body: {springs: {ankle_angle: {stiffness_nm_per_rad: 50, acts: above, clutch: stance}}}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: -4.2, people: 11,
         disagreement: "The best of Collins, Wiggin & Sawicki's springs saved 7.2 %."}

  - intervention: powered ankle exoskeleton
    source: Jackson & Collins 2015, J Appl Physiol, PMID 26159764
    url: https://www.meta.org/papers/an-experimental-comparison-of-the-relative/26159764
    seen: The abstract.
    assumed: >-
      The motor only plantarflexes, with up to 1 N·m/kg. The solve chooses the timing, which the
      study imposed. Work is raised from none. The device's mass is left out of both conditions.
    scenario: {speed: 1.25}
    effects:
      - {condition: net power raised to 0.25 W/kg at a mean torque of 0.12 N·m/kg,
         before: {body: {exoskeletons: {ankle_angle_r: {min_nm: -75, mean_nm: -9.02, net_power_w: 0}}}},
         after: {body: {exoskeletons: {ankle_angle_r: {min_nm: -75, mean_nm: -9.02, net_power_w: 18.8}}}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: -17, people: 8}
      - {condition: mean torque raised to 0.18 N·m/kg with no net work,
         after: {body: {exoskeletons: {ankle_angle_r: {min_nm: -75, mean_nm: -13.5, net_power_w: 0}}}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 13, people: 8,
         disagreement: "Passive springs, which do no net work either, lowered the cost in two studies."}

  - intervention: powered ankle exoskeleton
    source: Galle et al. 2017, J NeuroEng Rehabil 14:35
    url: https://pmc.ncbi.nlm.nih.gov/articles/PMC5408443
    seen: The abstract.
    assumed: >-
      The speed is 1.25 m/s. Each motor only plantarflexes, with up to 1 N·m/kg. The solve chooses
      the onset, whose best was at 42 % of the stride. The mass is left out of both conditions.
    scenario: {speed: 1.25}
    effects:
      - {condition: 0.4 W/kg from both ankles together,
         after: {body: {exoskeletons: {ankle_angle: {min_nm: -75, net_power_w: 15.03}}}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: -21, people: 10}

  - intervention: ankle-foot orthosis
    source: Waterval et al. 2020, J Rehabil Med 52:jrm00026
    url: https://www.medicaljournals.se/jrm/content/html/10.2340/16501977-2642
    seen: The abstract. Each SD follows from its 95 % interval.
    assumed: >-
      Both calves have a fifth of their strength. People's own orthoses are of 0.4 kg and 2.8 N·m/°,
      the softest in the same group's other study. The cost is gross, as is usual in the clinic.
    scenario: &weak_calves {speed: free, body: {muscles: {triceps_surae: {strength: 0.2}}}}
    effects:
      - {condition: own orthosis against shoes,
         after: &orthosis {body: {springs: {ankle_angle: {stiffness_nm_per_rad: 160.4}},
                                  loads: {tibia: {mass_kg: 0.4}}}},
         measure: speed_mps, unit: m/s, measured: 0.18, sd: 0.14, people: 34}
      - {condition: own orthosis against shoes, after: *orthosis,
         measure: cost_of_transport, unit: J/kg/m, measured: -0.70, sd: 0.66, people: 34}
      - {condition: own orthosis against shoes, after: *orthosis,
         measure: dorsiflexion_deg, unit: °, measured: -3.0, sd: 4.9, people: 34}

  - intervention: ankle-foot orthosis stiffness
    kind: ankle-foot orthosis
    source: Waterval et al. 2019, J NeuroEng Rehabil 16:120
    url: https://pmc.ncbi.nlm.nih.gov/articles/PMC6798503
    seen: The abstract.
    assumed: >-
      Both calves have a fifth of their strength, and each orthosis weighs 0.4 kg. The slope over
      stiffness is that between its ends. Each stated ± is a standard error.
    scenario: *weak_calves
    effects:
      - {condition: from 2.8 to 6.6 N·m/°, before: *orthosis,
         after: &stiff {body: {springs: {ankle_angle: {stiffness_nm_per_rad: 378.2}},
                               loads: {tibia: {mass_kg: 0.4}}}},
         measure: dorsiflexion_deg, per: 3.8, unit: ° per N·m/°, measured: -1.1, se: 0.1, people: 37}
      - {condition: from 2.8 to 6.6 N·m/°, before: *orthosis, after: *stiff,
         measure: ankle_power_w_per_kg, per: 3.8, unit: W/kg per N·m/°, measured: -0.09, se: 0.01,
         people: 37}

  - intervention: push-off restricted
    source: Huang, Shorter, Adamczyk & Kuo, J Exp Biol 218:3541
    url: https://cob.silverchair.com/jeb/article-split/218/22/3541/14171/Mechanical-and-energetic-consequences-of-reduced
    seen: The abstract, which is approximate.
    assumed: >-
      The strongest restriction, which about halved the push-off's work, is a stop at the neutral
      angle, which about halves its travel.
    scenario: {speed: 1.4}
    effects:
      - {condition: both ankles, after: {body: {joints: {ankle_angle: {min_deg: 0}}}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 50, people: 8,
         disagreement: "With rocker soles, fixed ankles cost only 4.1 % (Vanderpool et al. 2008)."}

  - intervention: knee locked
    source: >-
      Lewek, Osborn & Wutzke, The influence of mechanically and physiologically imposed stiff-knee
      gait patterns on the energy cost of walking
    url: https://www.omicsonline.org/references/the-influence-of-mechanically-and-physiologically-imposed-stiffknee-gait-patterns-on-the-energy-cost-of-walking-1490241.html
    seen: The abstract. The baseline follows from its rise of 17 %.
    assumed: One knee is locked straight. The brace's mass is left out. The stated ± is an SD.
    scenario: {speed: 1.25}
    effects:
      - {condition: lockable brace, after: {body: {joints: {knee_angle_r: {locked_deg: 0}}}},
         measure: net_metabolic_power_w_per_kg, unit: W/kg, measured: 0.66, sd: 0.60, people: 20,
         baseline: 3.88}

  - intervention: hip abductor nerve block
    source: Pohl et al. 2015, J Athl Train 50:385
    url: https://pmc.ncbi.nlm.nih.gov/articles/PMC4560003
    seen: The abstract. 0 stands for no significant change (P 0.48 to 0.78).
    assumed: >-
      The speed is 1.3 m/s. One side's abductors keep their mass and lose 52 % of their strength, as
      in the same group's other paper (PMID 22797529).
    scenario: {speed: 1.3}
    effects:
      - {condition: superior gluteal nerve,
         after: &block {body: {muscles: {hip_abductors_r: {strength: 0.48, mass: 1}}}},
         measure: stance_pelvic_drop_deg, side: r, unit: °, measured: 0, people: 8}
      - {condition: superior gluteal nerve, after: *block,
         measure: hip_adduction_deg, side: r, unit: °, measured: 0, people: 8}
      - {condition: superior gluteal nerve, after: *block,
         measure: stance_trunk_lean_deg, side: r, unit: °, measured: 0, people: 8}

  - intervention: toe walking
    source: Carrier and colleagues 2010, J Exp Biol
    url: https://archive.unews.utah.edu/news_releases/the-cost-of-being-on-your-toes
    seen: The university's press release.
    assumed: The speed is 1.25 m/s. The person keeps both ankles plantarflexed by 10° or more.
    scenario: {speed: 1.25}
    effects:
      - {condition: on the balls of the feet,
         after: {body: {joints: {ankle_angle: {max_deg: -10, held_by: person}}}},
         measure: net_metabolic_power_w_per_kg, unit: "%", measured: 53}

  - intervention: shoe mass
    source: Frederick et al., as cited by Hoogkamer et al. 2016, Med Sci Sports Exerc 48:2175
    url: https://journals.lww.com/acsm-msse/Fulltext/2016/11000/Altered_Running_Economy_Directly_Translates_to.13.aspx
    seen: The later paper's introduction, which is approximate.
    assumed: Its several speeds are 3.4 m/s. Oxygen uptake is gross power.
    scenario: {speed: 3.4}
    effects:
      - {condition: 100 g on each shoe, after: {body: {loads: {calcn: {mass_kg: 0.1}}}},
         measure: metabolic_power_w_per_kg, unit: "%", measured: 1}

left_out:
  - intervention: knee extension osteotomy
    effects: 6
    source: KU Leuven, PredSim workshop SMALLL 2025
    reason: It is one child with cerebral palsy, of whom there is no model, mass or force.
  - intervention: knee extension osteotomy
    effects: 1
    source: Bittmann et al., on patellar tendon advancement in crouch gait
    reason: The children's bodies are unknown, and a scenario cannot cut a bone or move a tendon.
  - intervention: imitated crouch
    effects: 1
    source: McDonald, Cusumano, Hieronymi & Rubenson 2022
    reason: The depth of the crouch, which sets the effect, is not stated. Nor are speed and unit.
  - intervention: boots against running shoes
    effects: 1
    source: Shamsoddini & Hollisaz 2022, PLoS ONE 17:e0270496
    reason: The boots' mass and stiffness, which are the whole intervention, are not known.
  - intervention: arm swing
    effects: 1
    source: *collins
    reason: No key makes the arms swing in opposite phase.
  - intervention: ankles fixed
    effects: 1
    source: Vanderpool, Collins & Kuo 2008, Gait Posture 28:427
    reason: The boots had rocker soles, which roll in the ankle's place. No key shapes a sole so.
  - intervention: flat-trajectory walking
    effects: 1
    source: Ortega & Farley 2005, J Appl Physiol 99:2099
    reason: No key limits the travel of the centre of mass.
  - intervention: ageing
    effects: 2
    source: DeVita & Hortobagyi 2000, J Appl Physiol 88:1804
    reason: It compares different people, and does not say how their bodies differed.
