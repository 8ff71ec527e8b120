//! Spawning and names under each launcher.

use runnel_tests::{Job, spawner};

use super::site::{Launcher, Site, assert_prints};

/// Hydra spawns, on any host. Under the others, the parent starts an `mpiexec` beside itself.
pub fn exercise(site: &Site) {
    let scene = |job: Job, words: &[&str]| {
        job.env("MPIEXEC_UNIVERSE_SIZE", "12").arg(spawner()).args(words).run()
    };
    let is_hydra = matches!(site.launcher, Launcher::Hydra4 | Launcher::Hydra5);
    let has_names = is_hydra || site.launcher == Launcher::Srun("pmi2");
    let widest = |may_span| if may_span { site.job_on_both_hosts() } else { site.job(2) };
    scene(widest(is_hydra), &["family"]).assert_ok();
    scene(widest(has_names), &["names", "a = 100% name"]).assert_ok();
    scene(site.job_on_both_hosts(), &["refusals"]).assert_ok();
    let crashed = scene(site.job(1), &["doomed", "crash"]);
    crashed.assert_failure(&["spawned job", "SIGKILL"]);
    if is_hydra {
        assert_eq!(crashed.status.code(), Some(128 + 9), "{crashed}");
        // A child that fails after it has finalized ends nobody else.
        assert_prints(&scene(site.job(1), &["doomed", "late"]), &["ok"]);
        // A job of one rank meets Hydra only on demand, and a shell may run several in turn.
        let twice =
            site.job(1).args(["-usize", "5", "sh", "-c", r#""$0" universe && "$0" names a"#]);
        assert_prints(&twice.arg(spawner()).run(), &["ok", "ok", "universe 5"]);
        scene(site.job(1), &["placed", "beta", "alpha"]).assert_ok();
        scene(site.job(1), &["false_starts"]).assert_failure(&["without calling MPI_Init"]);
        assert_eq!(scene(site.job(2), &["doomed", "abort"]).status.code(), Some(6));
    } else {
        scene(site.job(2), &["false_starts"]).assert_ok();
    }
}
