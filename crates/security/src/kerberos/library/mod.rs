//! The system's Kerberos library, opened at run time, behind safe types.
//!
//! The declarations follow RFC 2744 and MIT's `krb5.h`. Every handle is opaque, is owned by one
//! value here that releases it, and keeps the function table that it came from.

#![allow(unsafe_code)]

mod gssapi;
mod krb5;

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::Arc;

use self::gssapi::{Buffer, Oid, OneMechanism, Store};
pub(super) use self::gssapi::{Context, Ticket};
use self::krb5::Creds;

const FILE_NAME: &str = "libgssapi_krb5.so.2";

/// Errors are the library's own words.
type Result<T> = std::result::Result<T, String>;
type Handle = *mut c_void;

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub(crate) struct Library {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Library {
            pub(super) fn open() -> Result<Arc<Self>> {
                // A static glibc would load it beside a second C library, and then crash.
                if cfg!(target_feature = "crt-static") {
                    return Err(format!("a static executable cannot load {FILE_NAME}"));
                }
                let missing = |error| format!("{FILE_NAME} cannot be loaded ({error})");
                // SAFETY: the library's initialisers ask nothing of the caller.
                let file = unsafe { libloading::Library::new(FILE_NAME) }.map_err(missing)?;
                // Never closed, so the functions stay valid and in-memory caches are kept.
                let file = std::mem::ManuallyDrop::new(file);
                Ok(Arc::new(Self {
                    // SAFETY: each field's type is the function's C signature.
                    $($name: *unsafe { file.get(stringify!($name)) }.map_err(missing)?,)*
                }))
            }
        }
    };
}

functions! {
    gss_import_name(&mut u32, &Buffer, &Oid, &mut Handle) -> u32;
    gss_release_name(&mut u32, &mut Handle) -> u32;
    gss_release_buffer(&mut u32, &mut Buffer) -> u32;
    gss_display_status(&mut u32, u32, c_int, Option<&Oid>, &mut u32, &mut Buffer) -> u32;
    gss_acquire_cred_from(&mut u32, Handle, u32, &OneMechanism, c_int, &Store, &mut Handle, Handle, &mut u32) -> u32;
    gss_release_cred(&mut u32, &mut Handle) -> u32;
    gss_init_sec_context(&mut u32, Handle, &mut Handle, Handle, &Oid, u32, u32, Handle, &Buffer, Handle, &mut Buffer, Handle, Handle) -> u32;
    gss_delete_sec_context(&mut u32, &mut Handle, Handle) -> u32;
    gss_wrap(&mut u32, Handle, c_int, u32, &Buffer, &mut c_int, &mut Buffer) -> u32;
    gss_unwrap(&mut u32, Handle, &Buffer, &mut Buffer, &mut c_int, Handle) -> u32;
    krb5_init_context(&mut Handle) -> i32;
    krb5_free_context(Handle);
    krb5_get_error_message(Handle, i32) -> *const c_char;
    krb5_free_error_message(Handle, *const c_char);
    krb5_cc_default_name(Handle) -> *const c_char;
    krb5_cc_resolve(Handle, *const c_char, &mut Handle) -> i32;
    krb5_cc_close(Handle, Handle) -> i32;
    krb5_cc_destroy(Handle, Handle) -> i32;
    krb5_cc_get_principal(Handle, Handle, &mut Handle) -> i32;
    krb5_cc_start_seq_get(Handle, Handle, &mut Handle) -> i32;
    krb5_cc_next_cred(Handle, Handle, &mut Handle, &mut Creds) -> i32;
    krb5_cc_end_seq_get(Handle, Handle, &mut Handle) -> i32;
    krb5_free_cred_contents(Handle, &mut Creds);
    krb5_kt_resolve(Handle, *const c_char, &mut Handle) -> i32;
    krb5_kt_close(Handle, Handle) -> i32;
    krb5_get_init_creds_opt_alloc(Handle, &mut Handle) -> i32;
    krb5_get_init_creds_opt_free(Handle, Handle);
    krb5_get_init_creds_opt_set_out_ccache(Handle, Handle, Handle) -> i32;
    krb5_get_init_creds_keytab(Handle, &mut Creds, Handle, Handle, i32, *const c_char, Handle) -> i32;
    krb5_parse_name(Handle, *const c_char, &mut Handle) -> i32;
    krb5_free_principal(Handle, Handle);
    krb5_unparse_name(Handle, Handle, &mut *mut c_char) -> i32;
    krb5_free_unparsed_name(Handle, *mut c_char);
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| format!("{text:?} holds a NUL"))
}
