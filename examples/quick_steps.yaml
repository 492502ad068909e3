# Walking to a metronome, faster than the objective would choose.
cadence_spm: 130
