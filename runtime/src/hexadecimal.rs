//! Bytes that are written as two digits.

/// Unlike `u8::from_str_radix`, this takes no sign.
pub fn byte(digits: [u8; 2]) -> Option<u8> {
    let [high, low] = digits.map(|digit| char::from(digit).to_digit(16));
    Some((high? << 4 | low?) as u8)
}
