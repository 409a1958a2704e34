//! Heat templates and environments as typed trees. Internal to heatgen.
