//! What a library costs in a client's listing.
