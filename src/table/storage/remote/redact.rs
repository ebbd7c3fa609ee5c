//! Keeps credentials out of messages.

/// Shorter values, such as `true`, are settings and would blot out ordinary words.
const MIN_SECRET_BYTES: usize = 6;

/// The values of the environment variables that the stores take credentials from.
pub(super) fn secrets_in_environment() -> Vec<String> {
    let is_secret = |name: &str| {
        ["AWS_", "AZURE_", "GOOGLE_"].iter().any(|prefix| name.starts_with(prefix))
            && ["KEY", "SECRET", "TOKEN"].iter().any(|word| name.contains(word))
            && !name.ends_with("_FILE")
    };
    let secret = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        is_secret(name.to_str()?).then(|| value.into_string().ok())?
    };
    std::env::vars_os().filter_map(secret).collect()
}

/// A store's error text without `secrets`, and without the parts that may hold others.
///
/// Of an XML reply only the code and the message are kept, since S3 repeats the key and the
/// signed headers in the rest. A URL loses its user and its query.
pub(super) fn redact(text: &str, secrets: &[String]) -> String {
    let (own, reply) = text.split_once('<').unwrap_or((text, ""));
    let element = |name: &str| Some(reply.split_once(&format!("<{name}>"))?.1.split_once('<')?.0);
    let parts = [Some(own), element("Code"), element("Message")];
    let words = parts.into_iter().flatten().flat_map(str::split_whitespace);
    let text = words.map(without_url_secrets).collect::<Vec<_>>().join(" ");
    let secrets = secrets.iter().filter(|secret| secret.len() >= MIN_SECRET_BYTES);
    secrets.fold(text, |text, secret| text.replace(secret, "[hidden]"))
}

fn without_url_secrets(word: &str) -> String {
    let Some((scheme, rest)) = word.split_once("://") else { return word.into() };
    let rest = rest.split_once('?').map_or(rest, |(path, _)| path);
    let user_end = rest.split('/').next().and_then(|authority| authority.rfind('@'));
    format!("{scheme}://{}", &rest[user_end.map_or(0, |at| at + 1)..])
}

#[cfg(test)]
mod tests {
    use super::redact;

    #[test]
    fn keeps_the_reason_and_drops_the_credentials() {
        let text = "Error performing GET https://me:pass@host/b/k?sig=abc in 1s - 403: \
            <?xml version=\"1.0\"?><Error><Code>SignatureDoesNotMatch</Code><Message>Check \
            AKIAEXAMPLE.</Message><CanonicalRequest>x-amz-security-token:T</CanonicalRequest></Error>";
        assert_eq!(
            redact(text, &["AKIAEXAMPLE".into()]),
            "Error performing GET https://host/b/k in 1s - 403: SignatureDoesNotMatch Check [hidden]."
        );
    }
}
