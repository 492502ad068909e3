"""Ground forces and joint moments from motion alone, by a network. See docs/dynamics.md."""
