//! Turns a cluster model into Heat templates and a boot script. Internal to heatgen.
