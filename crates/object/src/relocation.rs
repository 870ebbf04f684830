//! Fields that are filled in when addresses are known.

/// A field, and what goes in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Its place in its section.
    pub offset: u64,
    /// How its value is worked out.
    pub kind: Kind,
    /// One of [`crate::Object::symbols`].
    pub symbol: Option<u32>,
    /// Added to the symbol's address.
    pub addend: i64,
}

/// What a relocation's value counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// Zero.
    Absolute,
    /// The field's own address.
    Place,
    /// The field's own address, and it leads to the symbol's slot in the global offset table.
    PlaceToSlot,
}

macro_rules! kinds {
    ($($variant:ident = $number:literal, $name:literal, $size:literal, $base:ident;)*) => {
        /// A type of relocation. The values are ELF's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Kind {
            $(#[doc = concat!("`R_AMDGPU_", $name, "`")] $variant = $number,)*
        }

        impl Kind {
            /// Every type.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name, such as `R_AMDGPU_ABS64`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => concat!("R_AMDGPU_", $name),)* }
            }

            /// The bytes in its field.
            pub fn size(self) -> usize {
                match self { $(Self::$variant => $size,)* }
            }

            /// What its value counts from.
            pub fn base(self) -> Base {
                match self { $(Self::$variant => Base::$base,)* }
            }
        }
    };
}

kinds! {
    None = 0, "NONE", 0, Absolute;
    Abs32Lo = 1, "ABS32_LO", 4, Absolute;
    Abs32Hi = 2, "ABS32_HI", 4, Absolute;
    Abs64 = 3, "ABS64", 8, Absolute;
    Rel32 = 4, "REL32", 4, Place;
    Rel64 = 5, "REL64", 8, Place;
    Abs32 = 6, "ABS32", 4, Absolute;
    GotPcRel = 7, "GOTPCREL", 4, PlaceToSlot;
    GotPcRel32Lo = 8, "GOTPCREL32_LO", 4, PlaceToSlot;
    GotPcRel32Hi = 9, "GOTPCREL32_HI", 4, PlaceToSlot;
    Rel32Lo = 10, "REL32_LO", 4, Place;
    Rel32Hi = 11, "REL32_HI", 4, Place;
    Relative64 = 13, "RELATIVE64", 8, Absolute;
    Rel16 = 14, "REL16", 2, Place;
}

impl Kind {
    /// The type with ELF's number.
    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|&kind| kind as u32 == number)
    }

    /// Writes a value, already counted from [`Self::base`], at the start of `field`, or says why it does not fit.
    pub fn write(self, value: i64, field: &mut [u8]) -> Result<(), String> {
        let value = match self {
            Self::Abs32Hi | Self::Rel32Hi | Self::GotPcRel32Hi => value >> 32,
            Self::Rel16 if value % 4 != 0 => {
                return Err(format!("the branch's target is not aligned: {value} bytes away is not a multiple of 4"));
            }
            Self::Rel16 if i16::try_from(value / 4 - 1).is_err() => {
                return Err(format!("the target is {value} bytes away, and a branch reaches 128 KiB each way"));
            }
            Self::Rel16 => value / 4 - 1,
            Self::Abs32 | Self::Rel32 | Self::GotPcRel if !(-(1 << 31)..1 << 32).contains(&value) => {
                return Err(format!("{value:#x} does not fit in 32 bits"));
            }
            _ => value,
        };
        let field = field.get_mut(..self.size()).ok_or("the field passes the end of its section")?;
        field.copy_from_slice(&value.to_le_bytes()[..self.size()]);
        Ok(())
    }
}
