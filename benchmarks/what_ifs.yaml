# The questions whose solves are timed, as scenarios. A third of them are one-sided.

backpack: {body: {loads: {torso: {mass_kg: 20, forward_m: -0.15}}}}
belt: {body: {loads: {pelvis: {mass_kg: 12}}}}
ankle weights: {body: {loads: {tibia: {mass_kg: 2, up_m: -0.15}}}}
run with a pack: {speed: 3.0, body: {loads: {torso: {mass_kg: 8, forward_m: -0.12}}}}
weak calves: {body: {muscles: {plantarflexors: {strength: 0.4}}}}
weak abductors: {body: {muscles: {hip_abductors: {strength: 0.4}}}}
weak all over: {speed: 1.0, body: {strength: 1.2}}
short hamstrings: {body: {muscles: {hamstrings: {fibre_length: 0.7}}}}
short calves: {body: {muscles: {plantarflexors: {fibre_length: 0.7}}}}
ankle springs: {body: {springs: {ankle_angle: {stiffness_nm_per_rad: 120}}}}
ankle exoskeletons: {body: {exoskeletons: {ankle_angle: {min_nm: -40}}}}
hip exoskeletons: {body: {exoskeletons: {hip_flexion: {min_nm: -20, max_nm: 20}}}}
soft shoes: {contact: {shoes: {both: {stiffness: 0.3}}}}
gentle hill: {slope_percent: 4}
uphill: {speed: 1.1, slope_percent: 10}
downhill: {speed: 1.1, slope_percent: -10}

drop foot: {body: {muscles: {dorsiflexors_r: {strength: 0.05}}}}
one weak calf: {body: {muscles: {plantarflexors_l: {strength: 0.4}}}}
one weak thigh: {body: {muscles: {quadriceps_r: {strength: 0.4}}}}
one short calf: {body: {muscles: {plantarflexors_r: {fibre_length: 0.7}}}}
one ankle weight: {body: {loads: {tibia_r: {mass_kg: 3, up_m: -0.15}}}}
one orthosis: {body: {springs: {ankle_angle_r: {stiffness_nm_per_rad: 120}}}}
one knee brace: {body: {springs: {knee_angle_l: {stiffness_nm_per_rad: 30}}}}
one exoskeleton: {body: {exoskeletons: {ankle_angle_r: {min_nm: -40}}}}
