//! The skill catalogue, usage store and prompt router.
