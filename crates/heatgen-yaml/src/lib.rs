//! YAML 1.1 with positions, and diagnostics that point into it. Internal to heatgen.
