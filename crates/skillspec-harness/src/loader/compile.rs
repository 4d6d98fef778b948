//! Compiles a contract to the files of a skill.

use std::path::{Component, Path, PathBuf};

use skillspec_contract::author::{Moves, linked_markdown, named_files};
use skillspec_contract::{Contract, FILE_NAME, Spec};
use skillspec_parser::files::Canonical;
use skillspec_parser::{SKILL_FILE, Skill, Source, files, yaml};

use super::body::Wording;
use super::folder::is_neighbour;
use super::frontmatter::{self, Identity};
use super::original::{INHERITED, Original, escapes_folder, file_of, is_entry_file};
use super::sidecar::{self, Sidecar};
use super::{
    Content, Error, Folder, PROSE_FILE, RENDERING_FILE, Target, body, is_loader, is_same, stamp,
};
use crate::loading::MANUAL;

/// A skill's files, not yet written.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Compiled {
    /// The name that clients list it by.
    pub name: String,
    /// The text of `SKILL.md`.
    pub entry: String,
    /// Whether the output folder is the contract's own. If so, `folder` has only the files that
    /// compiling writes.
    pub in_place: bool,
    /// The path of the original prose, if its description differs from the loader's.
    pub outdated_original: Option<PathBuf>,
    /// The files to write.
    pub folder: Folder,
    /// [`Self::entry`] in the wording of version 0.1.
    first_entry: String,
}

impl Compiled {
    /// Whether `text` is this skill's `SKILL.md` as an earlier version of skillspec worded it.
    #[doc(hidden)]
    pub fn is_earlier_wording(&self, text: &str) -> bool {
        text == self.first_entry
    }
}

/// Compiles `contract` for the folder `out`, which may be the contract's own. Without `out`, the
/// result has only the generated files. It depends on nothing but the contract and its files.
pub fn compile(contract: &Contract, target: Target, out: Option<&Path>) -> Result<Compiled, Error> {
    let original = Original::find(contract)?;
    let has_usual_name = contract.path().ends_with(FILE_NAME);
    let in_place = has_usual_name && out.is_some_and(|out| is_same(out, contract.dir()));
    let layout = OutputLayout { contract, original: original.as_ref(), in_place };
    let moves = layout.moves()?;
    let mut folder = match out {
        Some(out) if !in_place => layout.copies(out)?,
        _ => Folder::default(),
    };
    let mut spec = moves.applied_to(contract);
    let stated_name = stated_name(contract)?;
    if stated_name.is_none() && !in_place && contract.sources().len() > 1 {
        spec.metadata.shift_remove("name");
    }
    if !in_place && contract.sources().len() > 1 {
        // The record may be a parent's, about prose that this skill does not have.
        spec.metadata.shift_remove(skillspec_contract::author::drift::KEY);
    }
    if let Some(bytes) = layout.contract_file(&moves, &spec)? {
        folder.insert(FILE_NAME, Content::Bytes(bytes));
    }
    let prose = original.as_ref().map(|o| (files::slashed(&layout.place(&o.file)), &o.skill));
    if let Some((path, skill)) = &prose {
        folder.insert(path, Content::Copy(skill.path().to_owned()));
    }
    let prose = prose.as_ref().map(|(path, skill)| (path.as_str(), *skill));
    let skill = prose.map(|(_, skill)| skill);
    let identity = Identity::of(&spec, stated_name, skill);
    let sidecar = Sidecar::read(&contract.dir().join(layout.home()))?;
    let [entry, first_entry] = generate(&mut folder, target, &spec, &identity, prose, &sidecar);
    let differs =
        |skill: &&Skill| skill.description().is_some_and(|own| own != identity.description);
    let outdated_original = skill.filter(differs).map(|skill| skill.path().to_owned());
    Ok(Compiled { name: identity.name, entry, in_place, outdated_original, folder, first_entry })
}

/// The contract's `metadata.name`, unless that is only inherited from its parent.
fn stated_name(contract: &Contract) -> Result<Option<&str>, Error> {
    let name = contract.metadata.get("name").and_then(|name| name.as_str());
    let name = name.filter(|name| !name.trim().is_empty());
    if contract.sources().len() == 1 {
        return Ok(name);
    }
    let own = yaml::parse(Source::read(contract.path(), skillspec_contract::MAX_BYTES)?.text());
    Ok(name.filter(|_| {
        own.is_ok_and(|own| own.get("metadata").is_some_and(|m| m.get("name").is_some()))
    }))
}

/// Adds the files that are written from the contract, and gives the text of `SKILL.md` in the
/// current and in the first wording.
fn generate(
    folder: &mut Folder,
    target: Target,
    spec: &Spec,
    identity: &Identity,
    prose: Option<(&str, &Skill)>,
    sidecar: &Sidecar,
) -> [String; 2] {
    let original = prose.map(|(_, skill)| skill);
    let flagged = original.is_some_and(|skill| skill.frontmatter().flag(MANUAL) == Some(true));
    let full_text = prose.map(|(path, skill)| body::full_text(path, skill)).unwrap_or_default();
    let rendering = linked_markdown(spec) + &full_text;
    if let (Target::Codex, Some(text)) = (target, sidecar.compiled(&spec.title, identity, flagged))
    {
        folder.insert(sidecar::FILE, text);
    }
    let entries = [Wording::Current, Wording::First].map(|wording| {
        let body = match target {
            Target::Markdown => body::disable_inline_commands(&rendering),
            _ => body::loader(target, prose, wording),
        };
        let (approved, manual) = match target {
            Target::Claude => (body::preapproved_rules(wording), !flagged && sidecar.is_manual()),
            _ => (Vec::new(), false),
        };
        let fields = frontmatter::fields(identity, original, &approved, manual);
        format!("---\n{fields}{}---\n\n{body}", stamp::line(target, spec, original, &body))
    });
    if target != Target::Markdown {
        folder.insert(RENDERING_FILE, rendering);
    }
    folder.insert(SKILL_FILE, entries[0].clone());
    entries
}

/// Decides where each of a contract's files goes in the compiled folder.
struct OutputLayout<'a> {
    contract: &'a Contract,
    original: Option<&'a Original>,
    in_place: bool,
}

impl OutputLayout<'_> {
    /// The source folder that becomes the top of the compiled skill, relative to the contract's
    /// folder.
    fn home(&self) -> &Path {
        let home = self.original.and_then(|original| original.home.as_deref());
        home.filter(|_| !self.in_place).unwrap_or(Path::new(""))
    }

    /// The path in the compiled folder of a `file` that is relative to the contract's folder.
    fn place(&self, file: &Path) -> PathBuf {
        let place = match file.strip_prefix(self.home()) {
            _ if self.in_place && file.components().count() > 1 => return file.to_owned(),
            _ if escapes_folder(file) => {
                let down = file.components().filter(|part| matches!(part, Component::Normal(_)));
                Path::new(INHERITED).join(down.collect::<PathBuf>())
            }
            inside => inside.unwrap_or(file).to_owned(),
        };
        // The loader takes the name `SKILL.md`, and Codex would list another one in a subfolder.
        if is_entry_file(&place) { place.with_file_name(PROSE_FILE) } else { place }
    }

    /// The paths in the contract that must be rewritten because their files move.
    fn moves(&self) -> Result<Moves, Error> {
        let mut moves = Moves::default();
        for written in named_files(self.contract) {
            let file = file_of(&written);
            let is_original = self.original.is_some_and(|original| original.file == file);
            if file == Path::new(SKILL_FILE) && !is_original {
                return Err(Error::ReadsLoader(self.contract.path().to_owned()));
            }
            let place = self.place(&file);
            if place != file && self.contract.dir().join(&file).is_file() {
                moves.0.insert(written, files::slashed(&place));
            }
        }
        Ok(moves)
    }

    /// The files to copy: those in the skill's folder, and any others that the contract names.
    fn copies(&self, out: &Path) -> Result<Folder, Error> {
        let dir = self.contract.dir();
        let is_output = |folder: &Path| {
            let entry = Source::read(&folder.join(SKILL_FILE), Skill::MAX_BYTES);
            is_same(folder, out) || entry.is_ok_and(|entry| is_loader(entry.text()))
        };
        let mut folder = match self.owns_folder() {
            true => Folder::read(&dir.join(self.home()), &is_output)?,
            false => Folder::default(),
        };
        folder.remove(RENDERING_FILE);
        let real_dir = dir.canonical().map_err(Error::reading(dir))?;
        let named = named_files(self.contract).into_iter().map(|written| file_of(&written));
        for file in named.chain(self.original.map(|original| original.file.clone())) {
            let (place, Ok(real)) = (self.place(&file), dir.join(&file).canonical()) else {
                continue;
            };
            let was = file.strip_prefix(self.home()).ok();
            was.filter(|was| *was != place).map(|was| folder.remove(was));
            if !real.is_file() || (was == Some(&place) && folder.contains(&place)) {
                continue;
            }
            if !real.starts_with(&real_dir)
                && !is_neighbour(&real, &real_dir)
                && (escapes_folder(&file) || !is_entry_file(&file))
            {
                return Err(Error::OutOfReach(files::slashed(&file)));
            }
            if escapes_folder(&file) && is_entry_file(&file) {
                // A parent's prose links to the parent's scripts and references.
                let mut parent = Folder::read(real.parent().unwrap_or(&real), &|f| {
                    is_output(f) || is_same(f, dir)
                })?;
                for own in [SKILL_FILE, FILE_NAME, RENDERING_FILE] {
                    parent.remove(own);
                }
                folder.extend(parent.below(place.parent().unwrap_or(&place)));
            }
            folder.insert(place, Content::Copy(real));
        }
        Ok(folder)
    }

    /// Whether everything beside the contract or its prose belongs to the skill. It does not if the
    /// contract has an unusual file name, or is at the top of a repository without any prose.
    fn owns_folder(&self) -> bool {
        self.original.is_some_and(|original| original.home.is_some())
            || (self.contract.path().ends_with(FILE_NAME)
                && !self.contract.dir().join(".git").exists())
    }

    /// The bytes of the contract in the compiled folder, or `None` if the file there needs no
    /// change. A copy of a composed contract has its parents merged in, so that it works on its
    /// own.
    fn contract_file(&self, moves: &Moves, spec: &Spec) -> Result<Option<Vec<u8>>, Error> {
        let (contract, path) = (self.contract, self.contract.path());
        let is_composed = contract.sources().len() > 1;
        if self.in_place && moves.0.is_empty() {
            return Ok(None);
        }
        if is_composed && !self.in_place {
            return Ok(Some(spec.to_yaml().into_bytes()));
        }
        let bytes = moves.applied_to_file(&Source::read(path, skillspec_contract::MAX_BYTES)?);
        if is_composed {
            // Only the contract's own file is edited, so a fragment must not name the old place.
            for fragment in &contract.sources()[1..] {
                let source = Source::read(fragment, skillspec_contract::MAX_BYTES)?;
                let is_beside = fragment.parent() == path.parent();
                if is_beside
                    && moves.applied_to_file(&source) != Moves::default().applied_to_file(&source)
                {
                    return Err(Error::ReadsLoader(fragment.clone()));
                }
            }
        }
        Ok(Some(bytes))
    }
}
