//! Checks and compares Heat templates offline. Internal to heatgen.
