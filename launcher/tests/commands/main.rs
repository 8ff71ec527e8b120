//! The launcher's commands, run as a user runs them, with stand-ins for the MPI library.

mod compilers;
mod doctor;
mod failures;
mod hydra;
mod joining;
mod loading;
mod output;
mod signals;
mod starting;
mod support;
mod terminal;
