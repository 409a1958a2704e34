//! `render --bundle`.

use std::path::Path;

use heatgen_fleet::words::shell_word;
use heatgen_model::Problems;
use heatgen_project::{ExistingFiles, Rendering, Selection, StackLayout};
use heatgen_yaml::Diagnostic;

use super::{Args, advice, deploy_command, introduction};
use crate::bundle_file::BundleFile;
use crate::console;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::project;

pub(super) fn render(args: &Args, path: &Path, folder: &Folder) -> Result<Answer, Failure> {
    let [name] = Vec::from_iter(args.profiles())[..] else {
        let error = Diagnostic::error("a bundle holds one profile");
        return Err(error.help("run `render --bundle` once for each").into());
    };
    let mut problems = Problems::default();
    let mut project = project::load(folder, &mut problems)?;
    project.layout = StackLayout::Bundled;
    let request = project.request(name, &args.set)?;
    let selection = Selection::Profiles(vec![request.clone()]);
    let mut rendering = Rendering::new(&project, &selection, &ExistingFiles::new(), &mut problems);
    let bundle = rendering.bundle(&request, &mut problems);
    let (bundle, cluster) = console::conclude(problems, bundle.zip(rendering.clusters.first()))?;

    let file = BundleFile::open(path)?;
    if args.check {
        return file.compare(&bundle);
    }
    console::note(introduction(cluster));
    advice::give(&rendering.clusters, |_| !path.exists());
    file.write(&bundle, args.force)?;
    console::note("\nDeploy with `heatgen deploy PROFILE --bundle`, or with:");
    let files = format!("-t {}", shell_word(&path.to_string_lossy()));
    console::print(deploy_command::command(cluster, files, bundle.required))?;
    Ok(Answer::Yes)
}
