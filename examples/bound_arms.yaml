# Arms strapped to the sides. With `held`, the person keeps them there.
body:
  arms: bound
