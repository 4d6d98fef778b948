//! Declares enums whose variants each stand for a fixed text, so that the two are written together.

/// Declares an enum from `Variant = "text"` lines, and the method that returns a variant's text.
#[doc(hidden)]
#[macro_export]
macro_rules! labelled_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)+ }
        $(#[$method_doc:meta])*
        $method_visibility:vis const fn $method:ident;
    ) => {
        $(#[$attribute])*
        $visibility enum $name { $($(#[$doc])* $variant,)+ }

        impl $name {
            $(#[$method_doc])*
            $method_visibility const fn $method(self) -> &'static str {
                match self { $(Self::$variant => $text,)+ }
            }
        }
    };
}

/// Like [`labelled_enum`], for values that users name by an id. It adds `ALL`, `id` and `Display`.
#[doc(hidden)]
#[macro_export]
macro_rules! id_enum {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $id:literal,)+ }
    ) => {
        $crate::labelled_enum! {
            $(#[$attribute])*
            pub enum $name { $($(#[$doc])* $variant = $id,)+ }
            /// The name in settings, on the command line and in JSON.
            pub const fn id;
        }

        impl $name {
            /// Every value, in the order in which reports list them.
            pub const ALL: &[Self] = &[$(Self::$variant),+];
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.id())
            }
        }
    };
}
