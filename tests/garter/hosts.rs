//! Terminals and machines that differ from the developer's.
