//! Barrier.

use super::Placement;
use super::builder::{Builder, Group, powers_of_two};
use super::circle::Circle;

#[inline(always)]
pub fn plan(plan: &mut Builder) {
    match plan.placement {
        Some(placement) => by_hosts(plan, placement),
        None if plan.meets_at_once() => flat(plan),
        None => dissemination(plan),
    }
}

/// Each leader hears from its host, meets the other leaders, and lets its host go.
#[inline(never)]
fn by_hosts(plan: &mut Builder, placement: &Placement) {
    placement.within_host(plan, 0, arrive);
    placement.among_leaders(plan, 0, |plan, _| dissemination(plan));
    placement.within_host(plan, 0, release);
}

/// Each rank tells every other.
#[inline(always)]
fn flat(plan: &mut Builder) {
    for distance in 1..plan.size {
        plan.tell(Group::Local, plan.ahead(distance));
    }
    for distance in 1..plan.size {
        plan.hear(Group::Local, plan.behind(distance));
    }
    plan.wait();
}

/// After the round at a distance, each rank has heard from twice that many behind it.
#[inline(never)]
fn dissemination(plan: &mut Builder) {
    for distance in powers_of_two(plan.size) {
        plan.signal(Group::Local, plan.ahead(distance), plan.behind(distance));
    }
}

fn arrive(plan: &mut Builder, root: u32) {
    let circle = Circle::new(plan, root);
    circle.children().for_each(|(child, _)| plan.hear(Group::Local, child));
    plan.wait();
    circle.parent().into_iter().for_each(|parent| plan.tell(Group::Local, parent));
}

fn release(plan: &mut Builder, root: u32) {
    let circle = Circle::new(plan, root);
    circle.parent().into_iter().for_each(|parent| plan.hear(Group::Local, parent));
    plan.wait();
    circle.children().for_each(|(child, _)| plan.tell(Group::Local, child));
}
