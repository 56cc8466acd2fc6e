//! Collect, fold, sort, spill and merge records inside a memory budget.
