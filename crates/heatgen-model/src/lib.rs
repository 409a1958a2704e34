//! Roles, networks and profiles, layered and checked. Internal to heatgen.
