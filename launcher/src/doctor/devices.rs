//! The transports and the GPUs, each as a probe finds it.

use super::probe::{Probe, Subject, Verdict};
use super::report::Report;
use crate::failure::Result;
use crate::installation::Installation;
use runnel::bootstrap::create_memory;
use runnel::config::{self, Transport};

pub fn describe(report: &mut Report, installation: &Installation) -> Result<()> {
    // A bad value is a problem of the settings' section.
    let is_on = |setting: &config::Setting<bool>| setting.get().unwrap_or(true);
    let start = |subject| Probe::start(subject, installation);
    let single_copy =
        is_on(&config::SINGLE_COPY).then(|| start(Subject::SingleCopy)).transpose()?;
    let cuda = is_on(&config::CUDA).then(|| start(Subject::Cuda)).transpose()?;
    let networks =
        [(Transport::Ucx, start(Subject::Ucx)?), (Transport::Verbs, start(Subject::Verbs)?)];

    report.section("Transports");
    match create_memory() {
        Ok(_) => report.row("shared memory", "usable"),
        Err(cause) => {
            report.row("shared memory", "not usable");
            report.problem(format!("no job can start, since memfd_create fails: {cause}"));
        }
    }
    describe_optional(report, "single copy", single_copy, "RUNNEL_SINGLE_COPY");
    describe_networks(report, networks.map(|(transport, probe)| (transport, probe.finish())));
    report.section("GPU");
    describe_optional(report, "CUDA", cuda, "RUNNEL_CUDA");
    Ok(())
}

/// For what a job does without if it fails, and does not try if `switch` is off.
fn describe_optional(report: &mut Report, label: &str, probe: Option<Probe>, switch: &str) {
    let Some(verdict) = probe.map(Probe::finish) else {
        return report.row(label, format!("not tried, since {switch} is off"));
    };
    report.row(label, words(&verdict));
    if let Verdict::Dies(how) = verdict {
        report.problem(format!("{label}: {how}; set {switch}=off"));
    }
}

/// `networks` are in the order that a job tries them.
fn describe_networks(report: &mut Report, networks: [(Transport, Verdict); 2]) {
    networks.iter().for_each(|(transport, verdict)| report.row(transport, words(verdict)));
    let chosen = config::TRANSPORT.get().unwrap_or_default();
    let taken = networks.iter().find(|(transport, verdict)| match chosen {
        Some(chosen) => *transport == chosen,
        None => !matches!(verdict, Verdict::Fails(_)),
    });
    let between_hosts = match taken {
        Some((transport, Verdict::Works(_))) => transport.to_string(),
        Some((transport, Verdict::Fails(cause) | Verdict::Dies(cause))) => {
            report.problem(match chosen {
                Some(_) => format!("RUNNEL_TRANSPORT is {transport}, but {cause}"),
                None => format!("a job on several hosts would take {transport}, but {cause}"),
            });
            "nothing".into()
        }
        None => "nothing".into(),
    };
    report.row("within a host", if chosen.is_some() { &between_hosts } else { "shared memory" });
    report.row("between hosts", between_hosts);
}

fn words(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Works(found) if found.is_empty() => "usable".into(),
        Verdict::Works(found) => format!("usable: {found}"),
        Verdict::Fails(cause) | Verdict::Dies(cause) => format!("not usable: {cause}"),
    }
}
