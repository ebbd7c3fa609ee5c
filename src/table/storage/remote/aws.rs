//! S3's settings: the `AWS_*` variables, then the profile in `~/.aws`.

use std::collections::HashMap;
use std::env;
use std::path::PathBuf;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};

/// Adds the profile's credentials, if it uses them, to `secrets`.
pub(super) fn builder(secrets: &mut Vec<String>) -> AmazonS3Builder {
    let mut builder = AmazonS3Builder::from_env();
    let profile = profile();
    let has = |builder: &AmazonS3Builder, key| builder.get_config_value(&key).is_some();
    if !has(&builder, Key::AccessKeyId) && !has(&builder, Key::WebIdentityTokenFile) {
        for (name, key) in [
            ("aws_access_key_id", Key::AccessKeyId),
            ("aws_secret_access_key", Key::SecretAccessKey),
            ("aws_session_token", Key::Token),
        ] {
            if let Some(value) = profile.get(name) {
                secrets.push(value.clone());
                builder = builder.with_config(key, value);
            }
        }
    }
    for (name, key) in [("region", Key::Region), ("endpoint_url", Key::Endpoint)] {
        if let Some(value) = profile.get(name).filter(|_| !has(&builder, key)) {
            builder = builder.with_config(key, value);
        }
    }
    // Whoever sets an http:// endpoint means it.
    let endpoint =
        [Key::S3Endpoint, Key::Endpoint].iter().find_map(|key| builder.get_config_value(key));
    match endpoint {
        Some(endpoint) if endpoint.starts_with("http://") => builder.with_allow_http(true),
        _ => builder,
    }
}

/// The settings of `AWS_PROFILE`, or of the default profile, which object_store does not read.
fn profile() -> HashMap<String, String> {
    let name = env::var("AWS_PROFILE").unwrap_or_else(|_| "default".into());
    let mut settings = HashMap::new();
    for (variable, file) in
        [("AWS_CONFIG_FILE", "config"), ("AWS_SHARED_CREDENTIALS_FILE", "credentials")]
    {
        let usual = || Some(env::home_dir()?.join(".aws").join(file));
        let path = env::var_os(variable).map(PathBuf::from).or_else(usual);
        let text = path.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
        settings.extend(section(&text, &name).map(|(key, value)| (key.into(), value.into())));
    }
    settings
}

fn section<'a>(text: &'a str, profile: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let opens = move |line: &str| {
        let title = line.strip_prefix('[').and_then(|line| line.split_once(']'));
        title.is_some_and(|(title, _)| {
            title.strip_prefix("profile ").unwrap_or(title).trim() == profile
        })
    };
    let lines = text.lines().map(str::trim).skip_while(move |line| !opens(line)).skip(1);
    let settings =
        lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
    settings.map(|(key, value)| (key.trim(), value.trim()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_only_the_named_profile() {
        let text = "[default]\nregion = a\r\n[profile work]\nregion=b\n# note\nkey = x=\n[z]\nk=v";
        assert_eq!(Vec::from_iter(super::section(text, "work")), [("region", "b"), ("key", "x=")]);
        assert_eq!(Vec::from_iter(super::section(text, "default")), [("region", "a")]);
    }
}
