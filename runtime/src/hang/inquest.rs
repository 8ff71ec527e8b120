//! The proof of a deadlock, which takes two scans.
//!
//! The first finds every rank stalled, and then an inquiry is posted. Each thread that reads it looks
//! for work once more, and the ranks' answers are the second scan. If no epoch has changed, nobody has
//! done anything since before the inquiry, and all that was done earlier has been seen. If no rank has
//! a doubt either, nothing is left that could wake one. No clock takes part in that.

use std::time::{Duration, Instant};

use super::Standing;
use crate::config::OnDeadlock;

/// How long nothing must happen before a hang that cannot be proved is reported. It doubles with
/// each report, since a program that has gone on after one is likely to do so again.
const FIRST_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Deadlock { ends_job: bool },
    LikelyHang { quiet: Duration },
}

impl Finding {
    /// The first line of its report.
    pub fn headline(self) -> String {
        match self {
            Self::Deadlock { ends_job: true } => "deadlock: no rank can go on".into(),
            Self::Deadlock { ends_job: false } => {
                "deadlock: no rank can go on, but RUNNEL_DEADLOCK keeps the job running".into()
            }
            Self::LikelyHang { quiet } => format!(
                "possible hang: every rank has waited in MPI for {} s; the job keeps running",
                quiet.as_secs()
            ),
        }
    }
}

#[derive(Default)]
pub struct Inquest {
    inquiry: u64,
    /// What was known as the inquiry was posted.
    first_scan: Option<Scan>,
    /// Since when nothing has happened. `None` once that has been reported.
    quiet_since: Option<Instant>,
    warnings: u32,
}

struct Scan {
    /// `None` for a rank that has exited.
    epochs: Vec<Option<u64>>,
    has_doubts: bool,
    /// It is the second of a proof, so there is nothing more to ask.
    is_final: bool,
}

impl Inquest {
    /// The ranks must get to see it whenever it changes.
    pub fn inquiry(&self) -> u64 {
        self.inquiry
    }

    /// Takes in the latest of every rank. `has_all_jobs` says that the other jobs which they talk to
    /// are among them, as far as the caller knows.
    pub fn hear(
        &mut self,
        ranks: &[Standing<'_>],
        has_all_jobs: bool,
        now: Instant,
    ) -> Option<Finding> {
        let testimonies = || ranks.iter().filter_map(|rank| rank.testimony());
        let on_deadlock = testimonies().map(|it| it.on_deadlock).max();
        if on_deadlock.is_none_or(|it| it == OnDeadlock::Ignore)
            || ranks.iter().any(|rank| matches!(rank, Standing::Free(_)))
        {
            self.first_scan = None;
            return None;
        }
        let mut scan = Scan {
            epochs: ranks.iter().map(|rank| Some(rank.testimony()?.epoch)).collect(),
            has_doubts: testimonies().any(|it| it.has_doubts()),
            is_final: false,
        };
        let is_answered = testimonies().all(|it| it.inquiry == self.inquiry);
        let may_be_working =
            testimonies().any(|it| it.is_computing || (it.meets_other_jobs && !has_all_jobs));
        let mut finding = None;
        match self.first_scan.as_ref().filter(|first| first.epochs == scan.epochs) {
            Some(first) if first.is_final || !is_answered => return None,
            Some(first) if !first.has_doubts && !scan.has_doubts => {
                scan.is_final = true;
                let ends_job = on_deadlock == Some(OnDeadlock::End);
                finding = Some(Finding::Deadlock { ends_job });
            }
            Some(_) if !may_be_working => finding = self.warn_if_due(now),
            _ => self.quiet_since = Some(now),
        }
        self.inquiry += u64::from(!scan.is_final);
        self.first_scan = Some(scan);
        finding
    }

    fn warn_if_due(&mut self, now: Instant) -> Option<Finding> {
        let patience = FIRST_PATIENCE * 2_u32.saturating_pow(self.warnings);
        let since = self.quiet_since.take_if(|since| now - *since >= patience)?;
        self.warnings += 1;
        Some(Finding::LikelyHang { quiet: now - since })
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Heading, Line, Testimony};
    use super::*;

    const PROVED: Option<Finding> = Some(Finding::Deadlock { ends_job: true });

    struct Trial {
        inquest: Inquest,
        ranks: [Testimony; 2],
        now: Instant,
    }

    impl Trial {
        /// After the first scan.
        fn of(prepare: impl FnOnce(&mut Testimony)) -> Self {
            let (inquest, ranks) = Default::default();
            let mut trial = Self { inquest, ranks, now: Instant::now() };
            prepare(&mut trial.ranks[1]);
            assert_eq!(trial.hear(), None);
            trial
        }

        fn hear(&mut self) -> Option<Finding> {
            self.inquest.hear(&self.ranks.each_ref().map(Standing::Stalled), false, self.now)
        }

        fn answer_after(&mut self, seconds: u64) -> Option<Finding> {
            self.now += Duration::from_secs(seconds);
            self.ranks.iter_mut().for_each(|rank| rank.inquiry = self.inquest.inquiry());
            self.hear()
        }
    }

    fn doubt(rank: &mut Testimony) {
        rank.lines.push(Line::plain(Heading::Doubt, "a thread"));
    }

    #[test]
    fn a_proof_needs_every_answer_however_long_that_takes() {
        let mut trial = Trial::of(|_| {});
        trial.ranks[0].inquiry = trial.inquest.inquiry();
        trial.now += Duration::from_secs(3600);
        assert_eq!(trial.hear(), None);
        assert_eq!(trial.answer_after(0), PROVED);
        assert_eq!(trial.answer_after(0), None);
    }

    #[test]
    fn a_rank_that_has_stirred_starts_the_proof_again() {
        let mut trial = Trial::of(|_| {});
        trial.ranks[1].epoch += 1;
        assert_eq!(trial.answer_after(0), None);
        assert_eq!(trial.hear(), None);
        assert_eq!(trial.answer_after(0), PROVED);
    }

    #[test]
    fn a_thread_or_a_rank_that_ends_between_the_scans_may_have_sent_something() {
        let mut trial = Trial::of(doubt);
        trial.ranks[1].lines.clear();
        assert_eq!(trial.answer_after(0), None);
        trial.ranks[0].inquiry = trial.inquest.inquiry();
        let ranks = [Standing::Stalled(&trial.ranks[0]), Standing::Exited];
        assert_eq!(trial.inquest.hear(&ranks, false, trial.now), None);
    }

    #[test]
    fn a_free_rank_or_no_rank_proves_nothing() {
        let (mut inquest, mut rank) = (Inquest::default(), Testimony::default());
        for _ in 0..3 {
            rank.inquiry = inquest.inquiry();
            let ranks = [Standing::Stalled(&rank), Standing::Free("")];
            assert_eq!(inquest.hear(&ranks, false, Instant::now()), None);
        }
        for _ in 0..3 {
            assert_eq!(inquest.hear(&[Standing::Exited], false, Instant::now()), None);
        }
    }

    #[test]
    fn a_doubt_gives_one_warning_and_the_next_takes_longer() {
        let warning = |seconds| Some(Finding::LikelyHang { quiet: Duration::from_secs(seconds) });
        let mut trial = Trial::of(doubt);
        assert_eq!([4, 1, 100].map(|time| trial.answer_after(time)), [None, warning(5), None]);
        trial.ranks[0].epoch += 1;
        assert_eq!([0, 9, 1].map(|time| trial.answer_after(time)), [None, None, warning(10)]);
    }

    #[test]
    fn work_that_may_be_going_on_draws_no_warning() {
        let reasons: [fn(&mut Testimony); 2] =
            [|rank| rank.is_computing = true, |rank| rank.meets_other_jobs = true];
        for reason in reasons {
            let mut trial = Trial::of(doubt);
            reason(&mut trial.ranks[0]);
            assert_eq!([100, 100].map(|time| trial.answer_after(time)), [None, None]);
        }
    }

    #[test]
    fn the_most_lenient_setting_counts() {
        let finding = |setting| Trial::of(|rank| rank.on_deadlock = setting).answer_after(0);
        assert_eq!(finding(OnDeadlock::Report), Some(Finding::Deadlock { ends_job: false }));
        assert_eq!(finding(OnDeadlock::Ignore), None);
    }
}
