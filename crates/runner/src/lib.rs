//! Runs MapReduce jobs on this machine's cores.
