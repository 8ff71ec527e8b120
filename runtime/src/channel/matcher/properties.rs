//! The matcher against two plain lists.

use proptest::prelude::*;

use super::{Place, Posted, Unexpected};
use crate::envelope::{ContextId, Envelope, Pattern, Rank, StreamIndex, Tag};
use crate::testing::seeded;

/// Context, source, index and tag, from so few values that they often collide.
type Fields = [u16; 4];

/// `None` is a wildcard; the context never is one.
type Filter = [Option<u16>; 4];

#[derive(Clone, Debug)]
enum Event {
    Message(Fields),
    Receive(Filter),
    Probe(Filter),
    CancelReceive(prop::sample::Index),
    CancelMessage(prop::sample::Index),
}

fn envelope([context, source, index, tag]: Fields) -> Envelope {
    Envelope::new(
        ContextId(context.into()),
        Rank(source.into()),
        StreamIndex(index),
        Tag(tag.into()),
    )
}

fn pattern([context, source, index, tag]: Filter) -> Pattern {
    Pattern::new(
        ContextId(context.unwrap().into()),
        source.map(|source| Rank(source.into())),
        index.map(StreamIndex),
        tag.map(|tag| Tag(tag.into())),
    )
}

fn accepts(filter: Filter, fields: Fields) -> bool {
    filter.iter().zip(fields).all(|(wanted, field)| wanted.is_none_or(|wanted| wanted == field))
}

/// Runs that lean towards messages or towards receives, so that both queues grow long and drain.
fn events(has_wildcards: bool) -> impl Strategy<Value = Vec<Event>> {
    let filter = move || {
        let field = |values| {
            (0..values, 0..4)
                .prop_map(move |(value, die)| (!has_wildcards || die > 0).then_some(value))
        };
        (0..2_u16, field(3_u16), field(2), field(4)).prop_map(|(c, s, i, t)| [Some(c), s, i, t])
    };
    let run = move |messages: u32| {
        let event = prop_oneof![
            messages => [0..2_u16, 0..3, 0..2, 0..4].prop_map(Event::Message),
            20 - messages => filter().prop_map(Event::Receive),
            2 => filter().prop_map(Event::Probe),
            1 => any::<prop::sample::Index>().prop_map(Event::CancelReceive),
            1 => any::<prop::sample::Index>().prop_map(Event::CancelMessage),
        ];
        prop::collection::vec(event, 0..120)
    };
    prop::collection::vec((1..20_u32).prop_flat_map(run), 1..6).prop_map(|runs| runs.concat())
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_oldest_match_wins(events in any::<bool>().prop_flat_map(events)) {
        let (mut posted, mut unexpected) = (Posted::default(), Unexpected::default());
        let mut receives: Vec<(Filter, usize, Place)> = Vec::new();
        let mut messages: Vec<(Fields, usize)> = Vec::new();

        for (number, event) in events.into_iter().enumerate() {
            match event {
                Event::Message(fields) => {
                    let expected = receives.iter().position(|receive| accepts(receive.0, fields));
                    let found = (posted.take_oldest(envelope(fields)))
                        .or_else(|| posted.take_indexed(envelope(fields)))
                        .or_else(|| posted.find(envelope(fields)).map(|place| posted.remove(place)));
                    prop_assert_eq!(found, expected.map(|at| receives.remove(at).1));
                    if found.is_none() {
                        unexpected.push(envelope(fields), number);
                        messages.push((fields, number));
                    }
                }
                Event::Receive(filter) | Event::Probe(filter) => {
                    let expected = messages.iter().position(|message| accepts(filter, message.0));
                    let place = unexpected.find(&pattern(filter));
                    let found = place.map(|place| unexpected.get(place).1);
                    prop_assert_eq!(found, expected.map(|at| messages[at].1));
                    match (event, place.zip(expected)) {
                        (Event::Probe(_), _) => {}
                        (_, Some((place, at))) => {
                            prop_assert_eq!(unexpected.remove(place).1, messages.remove(at).1);
                        }
                        (_, None) => {
                            receives.push((filter, number, posted.push(pattern(filter), number)));
                        }
                    }
                }
                Event::CancelReceive(which) if !receives.is_empty() => {
                    let (_, receive, place) = receives.remove(which.index(receives.len()));
                    prop_assert_eq!(posted.remove(place), receive);
                }
                Event::CancelMessage(which) if !messages.is_empty() => {
                    let at = which.index(messages.len());
                    let (place, _) = unexpected.iter().nth(at).unwrap();
                    prop_assert_eq!(unexpected.remove(place).1, messages.remove(at).1);
                }
                Event::CancelReceive(_) | Event::CancelMessage(_) => {}
            }
            prop_assert_eq!(posted.is_empty(), receives.is_empty());
            prop_assert_eq!(unexpected.count(), messages.len());
        }
    }
}
