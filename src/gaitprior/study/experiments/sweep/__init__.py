"""The speed sweep against measured gait. `jobs` lists its tables and figures."""
