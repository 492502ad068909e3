# An ankle exoskeleton whose motor has limits, and gives each leg a net 10 W.
body:
  exoskeletons:
    ankle_angle: {min_nm: -50, max_power_w: 100, max_rate_nm_per_s: 300, net_power_w: 10}
