//! A model whose answers come from a list of rules, which it draws from its boxes.

use std::collections::BTreeMap;

use super::{Model, rule_familiarity::summarise};
use crate::art::network::{Answers, TrainingSet};
use crate::data::rows::Rows;
use crate::encode::view::WeightSpec;
use crate::ensemble::{Member, Members};
use crate::error::Result;
use crate::geometry::Query;
use crate::numeric::random::draw;
use crate::rules::{Examples, Rule, RuleArtmap};
use crate::support::monitor::Monitor;

/// The search looks at about so many numbers, within these counts of rows.
const SEARCHED_NUMBERS: usize = 1 << 21;
const SEARCHED_ROWS: (usize, usize) = (2000, 20_000);

impl Model {
    /// The rules of a [`RuleArtmap`], in order. Other models have none.
    pub fn rules(&self) -> Vec<Rule> {
        let (Some(list), weighted) = (&self.rule_list, self.weighted()) else { return Vec::new() };
        let mut shares = vec![0.0; self.n_classes()];
        let rule = |(place, counts): (usize, &Vec<u64>)| {
            let commonest = list.shares(place, &mut shares);
            let class =
                weighted.as_ref().map_or(commonest, |it| it.reweigh(commonest, &mut shares));
            let (outcome, support) = (self.classes()[class].clone(), counts.iter().sum());
            let purity = counts[class] as f64 / support as f64;
            Rule { conditions: list.rules[place].clone(), outcome, support, purity }
        };
        list.counts.iter().enumerate().map(rule).collect()
    }

    /// Trains the boxes on translated rows, and then the rules.
    pub(super) fn fit_rules(
        &mut self,
        params: &RuleArtmap,
        rows: Rows,
        classes: &[usize],
        order: &[usize],
        monitor: &mut Monitor,
    ) -> Result<()> {
        let count = (SEARCHED_NUMBERS / rows.width()).clamp(SEARCHED_ROWS.0, SEARCHED_ROWS.1);
        let mut places = draw(order.len(), count, self.seed);
        places.sort_unstable();
        let searched: &Vec<usize> = &places.into_iter().map(|place| order[place]).collect();
        let (encoder, site) = (&self.encoder, self.site(&self.encoder));
        let source = |chosen: &[usize], out: &mut [f64]| encoder.encode_chosen(rows, chosen, out);
        let data = TrainingSet {
            source: &source,
            dim: encoder.dim(),
            classes,
            order: searched,
            threads: 1,
        };
        let mut boxes = Vec::new();
        for algorithm in RuleArtmap::networks() {
            let mut body = Members::Single(Member::new(algorithm, Default::default(), site, true)?);
            body.fit(data, &mut (), None, monitor)?;
            boxes.extend(rows_of_boxes(body.answers(), data, monitor)?);
        }
        summarise(&mut self.body.units_mut()[0], site, data, self.seed, monitor)?;
        let weights = &WeightSpec::default().weights(encoder);
        let examples = Examples { rows, classes, n_classes: site.n_classes, searched, weights };
        self.rule_list = Some(params.learn(examples, encoder, &boxes, monitor)?);
        self.epochs = 1;
        Ok(())
    }
}

/// Groups the places in the order by the best box of their row's own class.
fn rows_of_boxes(
    network: &dyn Answers,
    data: TrainingSet,
    monitor: &mut Monitor,
) -> Result<Vec<Vec<usize>>> {
    let (mut groups, mut query, mut place) = (BTreeMap::<_, Vec<_>>::new(), Query::default(), 0);
    data.for_each(monitor, |x, row| {
        let best = network.strongest(x, &mut query, &|_, class| class == data.classes[row]);
        groups.entry((best, data.classes[row])).or_default().push(place);
        place += 1;
        Ok(())
    })?;
    Ok(groups.into_values().collect())
}
