//! The routing figures. Each prompt is scored by a model fitted without its fold.

use super::cases::{self, Case, FOLDS, Label, OTHER_LANGUAGES, Set};
use super::fit::{self, fit, ordered};
use super::model::Model;
use crate::bench::Bench;

const FITTED: &str = "crates/skillspec-index/src/rank/fitted.rs";

/// What the router said to one prompt.
struct Response {
    label: Label,
    /// The position of the first right candidate, from 0.
    rank: Option<usize>,
    offered: usize,
    directive: bool,
}

impl Response {
    /// The response under `model`, or the binary's own response if there is no model.
    fn of(case: &Case, model: Option<&Model>) -> Self {
        let (right, (offered, directive)) = match model.filter(|_| !case.named) {
            Some(model) => {
                let (matches, right) = ordered(case, model);
                (right, model.decide(&case.context, &matches))
            }
            None => (case.candidates.iter().map(|(_, right)| *right).collect(), case.shipped),
        };
        Self { label: case.label, rank: right.iter().position(|right| *right), offered, directive }
    }

    fn within(&self, top: usize) -> bool {
        self.rank.is_some_and(|rank| rank < top)
    }
}

/// The figures for one set of prompts, in percent.
struct Figures {
    first: f64,
    top_three: f64,
    directed: f64,
    precision: f64,
    silent: f64,
    reached: f64,
    /// Silence and directives where the wanted skill is not in the library.
    absent: Option<[f64; 2]>,
}

impl Figures {
    fn of(responses: &[Response]) -> Self {
        let share = |among: &dyn Fn(&Response) -> bool, counted: fn(&Response) -> bool| {
            let among = responses.iter().filter(|one| among(one));
            100.0 * among.clone().filter(|one| counted(one)).count() as f64 / among.count() as f64
        };
        let [positive, negative, absent] = [Label::Positive, Label::Negative, Label::Absent]
            .map(|l| move |one: &Response| one.label == l);
        Self {
            first: share(&positive, |one| one.within(1)),
            top_three: share(&positive, |one| one.within(3)),
            directed: share(&positive, |one| one.directive),
            precision: share(&|one| one.directive && !absent(one), |one| one.within(1)),
            silent: share(&negative, |one| one.offered == 0),
            reached: share(&positive, |one| one.within(one.offered)),
            absent: responses.iter().any(absent).then(|| {
                [share(&absent, |one| one.offered == 0), share(&absent, |one| one.directive)]
            }),
        }
    }

    fn line(&self) -> String {
        let Self { first, top_three, directed, precision, silent, reached, absent } = self;
        let absent = absent.map(|[silent, directed]| {
            format!("; skill not installed: {silent:.0}% silent, {directed:.0}% directive")
        });
        format!(
            "first {first:.0}%, top three {top_three:.0}%, directive {directed:.0}% at \
             {precision:.0}%, silent {silent:.0}%, reached {reached:.0}%{}",
            absent.unwrap_or_default()
        )
    }
}

pub(super) fn run(bench: &Bench) {
    let sets = cases::collect(bench);
    let models: Vec<Model> = (0..FOLDS).map(|fold| fit(&sets, Some(fold))).collect();
    let figures = |set: &Set, out_of_fold: bool| {
        let respond =
            |case: &Case| Response::of(case, out_of_fold.then(|| &models[usize::from(case.fold)]));
        Figures::of(&set.cases.iter().map(respond).collect::<Vec<_>>())
    };
    let corpus = figures(&sets[0], true);
    let targets = [
        ("right skill first, %", corpus.first, 73.0),
        ("right skill in the top three, %", corpus.top_three, 86.0),
        ("positives given a directive, %", corpus.directed, 38.0),
        ("precision of directives, %", corpus.precision, 94.0),
        ("negatives left silent, %", corpus.silent, 90.0),
        ("positives whose skill is offered, %", corpus.reached, 80.0),
    ];
    let detail = format!("{} prompts, out of fold", sets[0].cases.len());
    for (what, value, target) in targets {
        bench.at_least(what, value, target, &detail);
    }
    let [silent, directed] = figures(&sets[2], true).absent.expect("prompts without their skill");
    let detail = format!("{} prompts, out of fold; {silent:.0}% silent", sets[2].cases.len());
    bench.at_most("directives with the right skill removed, %", directed, 8.0, detail);
    for set in sets[1..2].iter().chain(&sets[3..]) {
        bench.figure(&format!("{}, out of fold", set.name), figures(set, true).line());
    }
    requests_for_english(bench, &sets);
    bench.figure(
        "the corpus, with the shipped weights (in sample)",
        figures(&sets[0], false).line(),
    );
    if std::env::var_os("SKILLSPEC_BLESS").is_some() {
        xtask::write(&xtask::repo().join(FITTED), fit::source(&fit(&sets, None)));
    }
}

fn requests_for_english(bench: &Bench, sets: &[Set]) {
    let foreign = &sets.iter().find(|set| set.name == OTHER_LANGUAGES).expect("that set").cases;
    let count = |cases: &[Case], label: Option<Label>| {
        let open = cases.iter().filter(|c| !c.shipped.1 && label.is_none_or(|l| c.label == l));
        format!("{} of {}", open.clone().filter(|case| case.retry_in_english).count(), open.count())
    };
    let [positives, negatives] =
        [Label::Positive, Label::Negative].map(|l| count(foreign, Some(l)));
    let english = count(&sets[0].cases, None);
    bench.figure(
        "prompts without a directive for which English is requested",
        format!("other languages: {positives} positives, {negatives} negatives; corpus: {english}"),
    );
}
