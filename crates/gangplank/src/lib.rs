//! Gang scheduling as a library.

pub use gangplank_allocate::*;
pub use gangplank_model::*;
pub use gangplank_resource::*;
pub use gangplank_validate as validate;
