use super::model::Model;

pub(super) const MODEL: Model = Model {
    rank: [1.09, 0.1, 1.2, -1.41, 0.41, 0.15, 0.73],
    wanted: [-4.0, 0.7, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    right: [-2.0, 0.2, 0.0, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    hint_from: 0.5,
    directive_from: 0.7,
};
