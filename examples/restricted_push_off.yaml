# A stop on each ankle that allows no plantarflexion.
body:
  joints:
    ankle_angle: {min_deg: 0}
