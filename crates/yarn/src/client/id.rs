use std::fmt;
use std::str::FromStr;

use super::proto;
use crate::Error;

macro_rules! numbered_id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal, $number:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            /// When the ResourceManager that made the id started, in milliseconds since 1970.
            pub cluster_timestamp: i64,
            /// The number among that ResourceManager's ids.
            pub number: $number,
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}_{}_{:04}", $prefix, self.cluster_timestamp, self.number)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                let parse = || {
                    let fields = text.strip_prefix(concat!($prefix, "_"))?;
                    let (timestamp, number) = fields.split_once('_')?;
                    Some(Self {
                        cluster_timestamp: timestamp.parse().ok()?,
                        number: number.parse().ok()?,
                    })
                };
                parse().ok_or_else(|| Error::BadId {
                    text: text.to_owned(),
                    kind: $prefix,
                })
            }
        }

        impl From<$name> for proto::$name {
            fn from(id: $name) -> Self {
                Self { id: id.number, cluster_timestamp: id.cluster_timestamp }
            }
        }
    };
}

numbered_id!(
    /// Names an application: `application_1700000000000_0001`.
    ApplicationId, "application", i32
);
numbered_id!(
    /// Names a reservation of capacity: `reservation_1700000000000_0001`.
    ReservationId, "reservation", i64
);

impl From<proto::ApplicationId> for ApplicationId {
    fn from(id: proto::ApplicationId) -> Self {
        Self {
            cluster_timestamp: id.cluster_timestamp,
            number: id.id,
        }
    }
}
