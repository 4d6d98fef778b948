//! The squarified treemap of Bruls, Huizing and van Wijk.

#[derive(Debug, Clone, Copy)]
pub(super) struct Rect {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

/// Tiles `space` with one rectangle for each of `sizes`, which are positive and descend.
pub(super) fn layout(sizes: &[f64], mut space: Rect) -> Vec<Rect> {
    let scale = space.width * space.height / sizes.iter().sum::<f64>();
    let areas: Vec<f64> = sizes.iter().map(|size| size * scale).collect();
    let (mut rest, mut tiles) = (&areas[..], Vec::new());
    while !rest.is_empty() {
        let side = space.width.min(space.height);
        let gets_worse = |n: &usize| elongation(&rest[..=*n], side) > elongation(&rest[..*n], side);
        let (row, later) = rest.split_at((1..rest.len()).find(gets_worse).unwrap_or(rest.len()));
        let depth = row.iter().sum::<f64>() / side;
        let (is_column, mut along) = (space.width >= space.height, 0.0);
        for length in row.iter().map(|area| area / depth) {
            tiles.push(if is_column {
                Rect { y: space.y + along, width: depth, height: length, ..space }
            } else {
                Rect { x: space.x + along, width: length, height: depth, ..space }
            });
            along += length;
        }
        space = if is_column {
            Rect { x: space.x + depth, width: space.width - depth, ..space }
        } else {
            Rect { y: space.y + depth, height: space.height - depth, ..space }
        };
        rest = later;
    }
    tiles
}

/// The worst ratio of sides in a row that is laid along `side`.
fn elongation(row: &[f64], side: f64) -> f64 {
    let depth_squared = (row.iter().sum::<f64>() / side).powi(2);
    (row[0] / depth_squared).max(depth_squared / row[row.len() - 1])
}

#[test]
fn tiles_fill_the_space_in_proportion_without_overlap() {
    let sizes = [6.0, 6.0, 4.0, 3.0, 2.0, 2.0, 1.0];
    let tiles = layout(&sizes, Rect { x: 0.0, y: 0.0, width: 6.0, height: 4.0 });
    for (n, (tile, size)) in tiles.iter().zip(sizes).enumerate() {
        assert!((tile.width * tile.height - size).abs() < 1e-9);
        assert!(tile.x + tile.width < 6.0 + 1e-9 && tile.y + tile.height < 4.0 + 1e-9);
        assert!((tile.width / tile.height).max(tile.height / tile.width) < 3.0);
        let clear = |t: &Rect| t.x + t.width < tile.x + 1e-9 || t.y + t.height < tile.y + 1e-9;
        assert!(tiles[..n].iter().all(clear));
    }
}
