//! Weighs what the stalled ranks say, and shows the user what each waits for.

use super::ending::Ending;
use super::family::Family;
use crate::failure::Failure;
use runnel::hang::{DEADLOCKED, Finding, Inquest, picture};
use std::mem;
use std::time::Instant;

#[derive(Default)]
pub struct HangWatch {
    inquest: Inquest,
    has_shown_timeout: bool,
}

impl HangWatch {
    /// Call whenever a rank has spoken or exited. It needs no timer, since the ranks keep the time.
    pub fn examine(&mut self, family: &Family, ending: &mut Ending) {
        if ending.has_begun() {
            return;
        }
        let ranks = Vec::from_iter(family.rosters().flat_map(|(_, roster)| roster.standings()));
        let (inquiry, has_spawned) = (self.inquest.inquiry(), family.rosters().count() > 1);
        let finding = self.inquest.hear(&ranks, has_spawned, Instant::now());
        if self.inquest.inquiry() != inquiry {
            family.rosters().for_each(|(_, roster)| roster.inquire(self.inquest.inquiry()));
        }
        finding.inspect(|finding| show(&finding.headline(), family));
        if finding == Some(Finding::Deadlock { ends_job: true }) {
            let message = "ended the job, which was deadlocked".into();
            ending.terminate(Some(Failure { status: DEADLOCKED, message }), family);
        }
    }

    pub fn show_on_request(&self, family: &Family) {
        show_state("SIGQUIT", family);
    }

    /// Call as soon as the ending has advanced, before any rank's exit is noted.
    pub fn show_if_timed_out(&mut self, family: &Family, ending: &Ending) {
        if ending.has_timed_out() && !mem::replace(&mut self.has_shown_timeout, true) {
            show_state("the timeout", family);
        }
    }
}

/// Says nothing of a job that has never used MPI.
fn show_state(occasion: &str, family: &Family) {
    if family.rosters().any(|(_, roster)| roster.has_had_member()) {
        show(&format!("mpiexec: the ranks at {occasion}"), family);
    }
}

fn show(headline: &str, family: &Family) {
    let mut report = format!("{headline}\n");
    for (job, roster) in family.rosters() {
        if job > 0 {
            report += &format!("in spawned job {job}\n");
        }
        report += &picture(&Vec::from_iter(roster.standings()), 0, roster.size());
    }
    // With no descriptor to spare, the verdict's one line must do.
    let _ = family.starter.output.announce(&report);
}
