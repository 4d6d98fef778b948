//! Libraries of other sizes and kinds, made from the corpus.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use fastrand::Rng;

pub(super) struct Skill {
    /// `owner--repo/folder`, as the labels have it.
    pub(super) id: String,
    text: String,
}

pub(super) fn corpus(shared: &Path) -> Vec<Skill> {
    let read = |folder: std::path::PathBuf| {
        let file = folder.join("SKILL.md");
        let text = fs::read_to_string(&file).expect("read a skill").replace("\r\n", "\n");
        Skill { id: id_of(&file.to_string_lossy().replace('\\', "/")), text }
    };
    xtask::corpus_skills(shared).into_iter().map(read).collect()
}

/// The corpus, shuffled and split into libraries of `size`.
pub(super) fn partition(corpus: &[Skill], size: usize) -> Vec<Vec<&Skill>> {
    let mut shuffled: Vec<&Skill> = corpus.iter().collect();
    Rng::with_seed(size as u64).shuffle(&mut shuffled);
    shuffled.chunks_exact(size).map(<[_]>::to_vec).collect()
}

/// Libraries of one author and often one subject, as people install them.
pub(super) fn by_repository(corpus: &[Skill]) -> Vec<Vec<&Skill>> {
    let together = |a: &Skill, b: &Skill| a.id.split('/').next() == b.id.split('/').next();
    corpus.chunk_by(together).map(|skills| skills.iter().collect()).collect()
}

/// The id of the skill whose entry file is `path`.
pub(super) fn id_of(path: &str) -> String {
    let folders: Vec<&str> = path.rsplit('/').skip(1).take(2).collect();
    format!("{}/{}", folders[1], folders[0])
}

impl Skill {
    fn frontmatter_and_body(&self) -> (&str, &str) {
        self.text.split_once("\n---").expect("frontmatter")
    }

    /// `without_body` writes only the frontmatter, to imitate a hastily written skill.
    pub(super) fn write(&self, root: &Path, without_body: bool) {
        let short = || format!("{}\n---\n", self.frontmatter_and_body().0);
        let text = if without_body { short() } else { self.text.clone() };
        xtask::write(&root.join(&self.id).join("SKILL.md"), text);
    }

    fn description_words(&self) -> Vec<&str> {
        let after =
            self.frontmatter_and_body().0.split_once("description:").expect("a description").1;
        let (first, rest) = after.split_once('\n').unwrap_or((after, ""));
        let lines =
            [first].into_iter().chain(rest.lines().take_while(|line| line.starts_with(' ')));
        lines.flat_map(str::split_whitespace).collect()
    }
}

/// Writes `count` new skills, each a blend of three that no prompt is labelled with. They add
/// plausible wrong candidates, and the labels stay true.
pub(super) fn write_blends(corpus: &[Skill], labelled: &HashSet<&str>, root: &Path, count: usize) {
    let pool: Vec<&Skill> = corpus.iter().filter(|s| !labelled.contains(s.id.as_str())).collect();
    let mut rng = Rng::with_seed(7);
    for n in 0..count {
        let (mut name, mut description, mut body) = (String::new(), Vec::new(), Vec::new());
        for third in 0..3 {
            let parent = pool[rng.usize(..pool.len())];
            let folder = parent.id.rsplit('/').next().unwrap_or_default();
            name += &format!(
                "{}-",
                rng.choice(folder.split('-').collect::<Vec<_>>()).unwrap_or_default()
            );
            description.extend(part(parent.description_words(), third));
            body.extend(part(parent.frontmatter_and_body().1.split("\n## ").collect(), third));
        }
        let description = serde_json::Value::from(description.join(" "));
        let text = format!(
            "---\nname: {name}{n}\ndescription: {description}\n---\n{}",
            body.join("\n## ")
        );
        xtask::write(&root.join(format!("blend/{name}{n}/SKILL.md")), text);
    }
}

fn part(mut items: Vec<&str>, third: usize) -> Vec<&str> {
    let length = items.len();
    items.drain(length * third / 3..length * (third + 1) / 3).collect()
}
