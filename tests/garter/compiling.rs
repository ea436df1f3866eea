//! What is read from a program's file, and what -O and the log say of it.
