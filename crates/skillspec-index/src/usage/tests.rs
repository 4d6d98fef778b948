use super::*;

fn places(folder: &Path) -> Places {
    Places { user: folder.join("state"), project: folder.join("project") }
}

fn in_session(skill: &str, kind: Kind, source: Source, session: &str, at: i64) -> Event {
    Event { session: Some(session.into()), ..Event::new(skill, kind, source, at) }
}

fn all(places: &Places) -> Vec<SkillUse> {
    Usage::preview(places).unwrap().skills(&Filter::default()).unwrap()
}

#[test]
fn one_use_per_session_whoever_reports_it() {
    let folder = tempfile::tempdir().unwrap();
    let places = places(folder.path());
    let seen = |source, session, at| in_session("it's; --", Kind::Loaded, source, session, at);
    let events = [
        seen(Source::Load, "a", 10),
        Event { model: Some("m".into()), ..seen(Source::Hook, "a", 11) },
        Event { outcome: Some(Outcome::Fail), ..seen(Source::Run, "a", 12) },
        Event { outcome: Some(Outcome::Pass), ..seen(Source::Run, "a", 13) },
        seen(Source::Load, "b", 20),
    ];
    events.iter().for_each(|event| record(&places, event).unwrap());
    let [used] = &all(&places)[..] else { panic!("one skill") };
    assert_eq!((&used.uses[..], used.passed, used.failed), (&[13, 20][..], 1, 1));
    assert_eq!(used.models["m"], 1);
}

#[test]
fn a_run_outside_a_session_counts_once() {
    let folder = tempfile::tempdir().unwrap();
    let places = places(folder.path());
    let start = Event::new("ship", Kind::Loaded, Source::Run, 5);
    record(&places, &start).unwrap();
    record(&places, &Event { outcome: Some(Outcome::Unproven), at: 9, ..start }).unwrap();
    assert_eq!((all(&places)[0].uses.len(), all(&places)[0].unproven), (1, 1));
}

#[test]
fn a_suggestion_that_is_never_loaded_is_a_miss() {
    let folder = tempfile::tempdir().unwrap();
    let places = places(folder.path());
    let events = [
        in_session("pdf", Kind::Suggested, Source::Hook, "followed", 1),
        in_session("pdf", Kind::Loaded, Source::Load, "followed", 2),
        in_session("pdf", Kind::Suggested, Source::Hook, "followed from a bare shell", 3),
        Event::new("pdf", Kind::Loaded, Source::Load, 4),
        in_session("pdf", Kind::Suggested, Source::Hook, "ignored", 5),
    ];
    events.iter().for_each(|event| record(&places, event).unwrap());
    assert_eq!((all(&places)[0].suggested, &all(&places)[0].misses[..]), (3, &[5][..]));
}

#[test]
fn filters_take_a_project_with_its_subfolders() {
    let folder = tempfile::tempdir().unwrap();
    let mut usage = Usage::preview(&places(folder.path())).unwrap();
    for (project, at) in [("/app", 1), ("/app/web", 2), ("/apple", 3), ("/app", 4)] {
        usage.record(project.as_ref(), &Event::new("pdf", Kind::Loaded, Source::Load, at)).unwrap();
    }
    let filter = Filter { project: Some("/app".into()), since: Some(2) };
    assert_eq!(usage.skills(&filter).unwrap()[0].uses, [2, 4]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn the_project_keeps_events_until_the_home_takes_them() {
    let folder = tempfile::tempdir().unwrap();
    let places = places(folder.path());
    fs::write(&places.user, "a file, so no folder can be made here").unwrap();
    record(&places, &Event::new("pdf", Kind::Loaded, Source::Load, 1)).unwrap();
    assert!(places.project.join(".skillspec/.gitignore").exists());
    assert_eq!(Usage::open(&places).unwrap().skills(&Filter::default()).unwrap()[0].uses, [1]);

    fs::remove_file(&places.user).unwrap();
    Usage::open(&places).unwrap();
    assert!(!places.project.join(".skillspec").join(FILE).exists());
    assert_eq!(all(&places)[0].uses, [1]);
}

#[test]
fn a_damaged_store_is_kept_aside_and_a_newer_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let places = places(folder.path());
    xtask::write(&places.user.join(FILE), "not a database ".repeat(20));
    record(&places, &Event::new("pdf", Kind::Loaded, Source::Load, 1)).unwrap();
    assert!(places.user.join("usage.damaged").exists());
    assert_eq!(all(&places).len(), 1);

    let db = Connection::open(places.user.join(FILE)).unwrap();
    db.execute_batch("PRAGMA user_version = 2").unwrap();
    assert!(matches!(Usage::open(&places), Err(Error::Newer { .. })));
    assert!(matches!(Usage::preview(&places), Err(Error::Newer { .. })));
}

#[test]
fn damage_in_any_page_is_kept_aside_and_no_earlier_copy_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let places = places(folder.path());
    let (file, event) = (places.user.join(FILE), Event::new("pdf", Kind::Loaded, Source::Load, 1));
    record(&places, &event).unwrap();
    let sound = fs::read(&file).unwrap();
    let mut damaged: Vec<Vec<u8>> = (0..sound.len() / 4096)
        .map(|page| [&sound[..page * 4096], &[0; 4096], &sound[(page + 1) * 4096..]].concat())
        .collect();
    damaged.push(sound[..sound.len() / 2].to_vec());
    for sql in ["DROP TABLE events", "UPDATE events SET at = 'soon'"] {
        fs::write(&file, &sound).unwrap();
        Connection::open(&file).unwrap().execute_batch(sql).unwrap();
        damaged.push(fs::read(&file).unwrap());
    }
    for (n, bytes) in (1..).zip(&damaged) {
        fs::write(&file, bytes).unwrap();
        assert_eq!(all(&places), [], "{n}");
        assert_eq!(Usage::open(&places).unwrap().skills(&Filter::default()).unwrap(), [], "{n}");
        let kept = if n == 1 { "damaged".into() } else { format!("{n}.damaged") };
        assert_eq!(&fs::read(file.with_extension(kept)).unwrap(), bytes, "{n}");
    }

    // A hook does not check the store, and finds the damage when it writes.
    fs::write(&file, &damaged[1]).unwrap();
    record(&places, &event).unwrap();
    assert!(all(&places).len() == 1 && !places.project.exists());
}
