//! The job's staging directory, which a failed submission takes with it.

use std::sync::Arc;

use howdah_fs::{CreateOptions, FileSystem, FileSystemExt, FileSystems, Path, Permission};

use crate::{ClientProtocol, Error, JobId, Result};

/// Holds a job's id and directory, and gives both up on drop unless the job was handed over.
pub(super) struct Reservation<'a> {
    protocol: &'a dyn ClientProtocol,
    id: JobId,
    staging: Option<Staging>,
    handed_over: bool,
}

/// A directory that only the job's user can enter.
#[derive(Clone)]
pub(super) struct Staging {
    pub(super) file_system: Arc<dyn FileSystem>,
    pub(super) directory: Path,
}

impl<'a> Reservation<'a> {
    pub(super) fn new(protocol: &'a dyn ClientProtocol) -> Result<Self> {
        Ok(Self {
            protocol,
            id: protocol.new_job_id()?,
            staging: None,
            handed_over: false,
        })
    }

    pub(super) fn id(&self) -> &JobId {
        &self.id
    }

    pub(super) fn create_directory(&mut self, file_systems: &FileSystems) -> Result<Staging> {
        let area = file_systems.qualify(&self.protocol.staging_area(&self.id)?)?;
        let file_system = file_systems.get(&area)?;
        secure_area(&*file_system, &area)?;
        let directory = area.child(self.id.to_string());
        file_system.create_dir(&directory, Some(Permission::PRIVATE_DIRECTORY))?;
        Ok(self
            .staging
            .insert(Staging {
                file_system,
                directory,
            })
            .clone())
    }

    pub(super) fn hand_over(mut self) {
        self.handed_over = true;
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        if self.handed_over {
            return;
        }
        if let Some(Staging {
            file_system,
            directory,
        }) = &self.staging
            && let Err(error) = file_system.delete(directory, true)
        {
            tracing::warn!("Could not clean up the staging area: {error}");
        }
        self.protocol.abandon(&self.id);
    }
}

/// The options for a staged file. As in Hadoop, its directory is what keeps others out.
pub(super) fn file_options() -> CreateOptions {
    CreateOptions {
        permission: Some(Permission::new(0o644)),
        ..CreateOptions::default()
    }
}

fn secure_area(file_system: &dyn FileSystem, area: &Path) -> Result<()> {
    if !file_system.exists(area)? {
        match file_system.create_dir(area, Some(Permission::PRIVATE_DIRECTORY)) {
            Err(error) if !error.is_already_exists() => return Err(error.into()),
            _ => {}
        }
    }
    let status = file_system.link_status(area)?;
    let owner = file_system.owner();
    if !status.is_dir() || status.owner != owner {
        let found = match status.is_dir() {
            true => format!("owned by {}", status.owner),
            false => "a file or a link".to_owned(),
        };
        return Err(Error::StagingArea {
            path: area.clone(),
            found,
            owner: owner.to_string(),
        });
    }
    if status.permission != Permission::PRIVATE_DIRECTORY {
        tracing::info!(
            "Making the staging area {area} private; it was {}",
            status.permission
        );
        file_system.set_permission(area, Permission::PRIVATE_DIRECTORY)?;
    }
    Ok(())
}
