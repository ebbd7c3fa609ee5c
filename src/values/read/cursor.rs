//! Small steps that the scalar parsers share.

/// The text that is left to parse.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    /// Takes the next byte if it is one of `bytes`.
    #[inline]
    pub fn take(&mut self, bytes: &[u8]) -> bool {
        let next =
            self.0.split_first().filter(|(first, _)| bytes.iter().any(|byte| byte == *first));
        next.map(|(_, rest)| self.0 = rest).is_some()
    }

    #[inline]
    pub fn expect(&mut self, bytes: &[u8]) -> Option<()> {
        self.take(bytes).then_some(())
    }

    /// Takes an optional sign, and tells whether it was a minus.
    #[inline]
    pub fn sign(&mut self) -> bool {
        !self.take(b"+") && self.take(b"-")
    }

    /// Takes all the digits that come next, if any.
    #[inline]
    pub fn digits(&mut self) -> &'a [u8] {
        let count = self.0.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits;
        (digits, self.0) = self.0.split_at(count);
        digits
    }

    /// Takes a number whose count of digits lies within `min..=max`. A huge one saturates.
    #[inline]
    pub fn number(&mut self, min: usize, max: usize) -> Option<u64> {
        let digits = self.digits();
        (min..=max).contains(&digits.len()).then(|| value_of(digits))
    }

    /// Takes `digits* (. digits*)?` with at least one digit, as its whole and fractional parts.
    #[inline]
    pub fn decimal(&mut self) -> Option<(&'a [u8], &'a [u8])> {
        let whole = self.digits();
        let fraction = if self.take(b".") { self.digits() } else { &[] };
        (whole.len() + fraction.len() > 0).then_some((whole, fraction))
    }

    #[inline]
    pub fn end(&self) -> Option<()> {
        self.0.is_empty().then_some(())
    }
}

/// The value of some digits, saturating.
#[inline]
pub(super) fn value_of(digits: &[u8]) -> u64 {
    let (safe, rest) = digits.split_at(digits.len().min(19));
    let value = safe.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
    rest.iter().fold(value, |value, digit| {
        value.saturating_mul(10).saturating_add(u64::from(digit - b'0'))
    })
}

/// The nanoseconds that the first nine of some fraction digits stand for.
pub(super) fn nanos_of(fraction: &[u8]) -> u32 {
    let kept = &fraction[..fraction.len().min(9)];
    value_of(kept) as u32 * 10_u32.pow(9 - kept.len() as u32)
}

pub(super) fn is_zero(digits: &[u8]) -> bool {
    digits.iter().all(|&digit| digit == b'0')
}

/// Drops the bytes that match from both ends.
#[inline]
pub(super) fn trim(text: &[u8], is_blank: impl Fn(u8) -> bool) -> &[u8] {
    let start = text.iter().position(|&byte| !is_blank(byte)).unwrap_or(text.len());
    let end = text.iter().rposition(|&byte| !is_blank(byte)).map_or(start, |last| last + 1);
    &text[start..end]
}

/// Java's `String.trim`.
#[inline]
pub(super) fn java_trim(text: &[u8]) -> &[u8] {
    trim(text, |byte| byte <= b' ')
}
