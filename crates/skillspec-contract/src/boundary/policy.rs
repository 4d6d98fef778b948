//! What a contract restricts in one phase, gathered into a value that stands alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Cause, Ground};
use crate::v2::params;
use crate::{Boundary, BoundaryDefault, Decision, Phase, Spec, Tool, ToolName, Version};

/// The name that stands for skillspec's own commands, which always pass.
const OWN_COMMANDS: &str = "skillspec_cli";

/// A longer list of patterns explains less than the name of the file does.
const MOST_GLOBS: usize = 3;

/// The enforceable part of one phase's boundary. Names with no patterns are advice, and are left out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    pub(super) tools: BTreeMap<String, Tool>,
    /// What narrows the patterns of some of `tools`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) narrowed: BTreeMap<String, Narrowing>,
    pub(super) forbids: Vec<Restriction>,
    pub(super) permissions: Vec<Restriction>,
    /// Present under a `default: deny` that can be enforced.
    pub(super) only: Option<AllowList>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Restriction {
    pub(super) tool: String,
    pub(super) source: String,
    pub(super) reason: Option<String>,
    /// The names that the same rule allows.
    pub(super) except: Vec<String>,
    pub(super) lifted_in: Option<String>,
}

/// A tool's `content`, `except` and `direct`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Narrowing {
    pub(super) content: Vec<String>,
    pub(super) except: Tool,
    pub(super) direct: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct AllowList {
    pub(super) source: String,
    pub(super) tools: Vec<String>,
}

impl Policy {
    /// With no `phase`, only what holds for the whole route applies. A parameter of a v2 contract
    /// stands for its default, and a built-in one for an example such as `main`.
    pub fn new(spec: &Spec, decision: &Decision, phase: Option<&str>) -> Self {
        let resolved =
            spec.is_v2().then(|| params::resolve(spec, &params::examples(&spec.additions())));
        let spec = resolved.as_ref().unwrap_or(spec);
        let narrowed = spec.additions().tools.into_iter().map(|(name, added)| {
            (
                name,
                Narrowing {
                    except: added.excepted(),
                    content: added.content,
                    direct: added.direct,
                },
            )
        });
        let bound = spec.tools.iter().filter(|(_, tool)| tool.is_bound());
        let mut policy = Self {
            tools: bound.map(|(name, tool)| (name.to_string(), tool.clone())).collect(),
            narrowed: narrowed.collect(),
            ..Self::default()
        };
        let route = decision.route.as_ref().and_then(|id| spec.route(id));
        let phase = phase.and_then(|id| decision.phase(id));
        let in_route = route.map(|route| format!("route `{}`", route.id)).unwrap_or_default();
        let in_phase = phase.map(|phase| format!("phase `{}`", phase.id)).unwrap_or_default();
        let boundaries = [
            (spec.entry.as_ref().and_then(|entry| entry.tool_boundary.as_ref()), spec.id.as_str()),
            (route.and_then(|route| route.tool_boundary.as_ref()), &in_route),
            (phase.and_then(|phase| phase.tool_boundary.as_ref()), &in_phase),
        ];
        let boundaries: Vec<(&Boundary, &str)> =
            boundaries.into_iter().filter_map(|(b, source)| Some((b?, source))).collect();

        // Lasting forbids come first, so that a denial names the one that will still stand.
        for (boundary, source) in &boundaries {
            policy.forbid(&boundary.forbid, source, None, &[]);
            let gated = policy.restrictions(&boundary.permission_required_for, source);
            policy.permissions.extend(gated);
        }
        if let Some(handoff) = route.and_then(|route| route.handoff.as_ref()) {
            policy.forbid(
                &handoff.forbid,
                &format!("the handoff of {in_route}"),
                handoff.reason.as_deref(),
                &[],
            );
        }
        let mut allowed_by_rules = Vec::new();
        for rule in decision.rules(spec) {
            let except: Vec<String> = rule
                .allow
                .keys()
                .filter(|name| policy.binds(name))
                .map(ToString::to_string)
                .collect();
            policy.forbid(
                &rule.forbid,
                &format!("rule `{}`", rule.id),
                rule.reason.as_deref(),
                &except,
            );
            allowed_by_rules.extend(except);
        }
        if let Some(phase) = phase {
            policy.forbid(&phase.forbid, &in_phase, None, &[]);
            if let Some(handoff) = &phase.handoff {
                policy.forbid(
                    &handoff.forbid,
                    &format!("the handoff of {in_phase}"),
                    handoff.reason.as_deref(),
                    &[],
                );
            }
            policy.note_when_lifted(phase, decision.phases(), &in_phase);
        }
        // A v0 contract can bind no name, so its `default: deny` is advice.
        policy.only =
            policy.allow_list(&boundaries, allowed_by_rules).filter(|_| spec.schema != Version::V0);
        policy
    }

    /// `cause` in words. For a forbidden file, they name the patterns that cover it.
    #[doc(hidden)]
    pub fn explain(&self, cause: &Cause) -> String {
        let name = cause.tool.as_ref().filter(|name| !self.narrowed.contains_key(*name));
        let tool = name.and_then(|name| self.tools.get(name));
        let (verb, file) = cause.subject.split_once(' ').unwrap_or_default();
        let globs = match (cause.ground, verb, tool) {
            (Ground::Forbidden, "writing", Some(tool)) => &tool.write[..],
            (Ground::Forbidden, "reading", Some(tool)) => &tool.read[..],
            _ => &[],
        };
        if globs.is_empty() || globs.len() > MOST_GLOBS || globs.iter().any(|glob| glob == file) {
            return cause.to_string();
        }
        format!("{} {verb} {}, which includes {file}", cause.refusal(), globs.join(" or "))
    }

    /// Whether it can deny or ask about anything that the contract names.
    pub fn restricts(&self) -> bool {
        !self.forbids.is_empty() || !self.permissions.is_empty() || self.only.is_some()
    }

    fn binds(&self, name: &str) -> bool {
        self.tools.contains_key(name)
    }

    fn restrictions(&self, names: &[ToolName], source: &str) -> Vec<Restriction> {
        let restriction = |name: &ToolName| Restriction {
            tool: name.to_string(),
            source: source.to_owned(),
            ..Restriction::default()
        };
        names.iter().filter(|name| self.binds(name)).map(restriction).collect()
    }

    fn forbid(
        &mut self,
        names: &[ToolName],
        source: &str,
        reason: Option<&str>,
        except: &[String],
    ) {
        for forbid in self.restrictions(names, source) {
            self.forbids.push(Restriction {
                reason: reason.map(str::to_owned),
                except: except.to_vec(),
                ..forbid
            });
        }
    }

    fn note_when_lifted(&mut self, current: &Phase, phases: &[Phase], in_phase: &str) {
        let forbids = |phase: &Phase, tool: &str| {
            let lists = [
                Some(&phase.forbid),
                phase.handoff.as_ref().map(|h| &h.forbid),
                phase.tool_boundary.as_ref().map(|b| &b.forbid),
            ];
            lists.into_iter().flatten().flatten().any(|name| name.as_str() == tool)
        };
        for forbid in self.forbids.iter_mut().filter(|forbid| forbid.source.ends_with(in_phase)) {
            let mut later = phases.iter().skip_while(|phase| phase.id != current.id);
            forbid.lifted_in =
                later.find(|phase| !forbids(phase, &forbid.tool)).map(|phase| phase.id.to_string());
        }
    }

    /// `None` unless the last stated default is `deny` and every allowed name is bound.
    fn allow_list(
        &self,
        boundaries: &[(&Boundary, &str)],
        by_rules: Vec<String>,
    ) -> Option<AllowList> {
        let (stated, source) =
            boundaries.iter().rfind(|(boundary, _)| boundary.default.is_some())?;
        let names =
            boundaries.iter().flat_map(|(boundary, _)| &boundary.allow).map(ToString::to_string);
        let tools: Vec<String> =
            names.filter(|name| name != OWN_COMMANDS).chain(by_rules).collect();
        let enforceable = stated.default == Some(BoundaryDefault::Deny)
            && tools.iter().all(|name| self.binds(name));
        enforceable.then(|| AllowList { source: (*source).to_owned(), tools })
    }
}
