# A rise of 1 m in 10.
slope_percent: 10
