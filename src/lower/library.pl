# The functions of POSIX, Math::Trig, List::Util and `builtin` that are not rows of builtins.cpp, and some of perl's own.
# They are inlined like any helper. Each does the arithmetic of the module's own, since another formula would round differently.

## no critic (ProhibitMultiplePackages, RequireCarping)
use v5.36;

package POSIX;

sub M_E         { 2.718281828459045 }
sub M_LN2       { 0.6931471805599453 }
sub M_LN10      { 2.302585092994046 }
sub M_LOG2E     { 1.4426950408889634 }
sub M_LOG10E    { 0.4342944819032518 }
sub M_PI        { 3.141592653589793 }
sub M_PI_2      { 1.5707963267948966 }
sub M_PI_4      { 0.7853981633974483 }
sub M_1_PI      { 0.3183098861837907 }
sub M_2_PI      { 0.6366197723675814 }
sub M_2_SQRTPI  { 1.1283791670955126 }
sub M_SQRT2     { 1.4142135623730951 }
sub M_SQRT1_2   { 0.7071067811865476 }
sub DBL_EPSILON { 2**-52 }
sub DBL_MIN     { 2**-1022 }
sub DBL_MAX     { 1.7976931348623157e308 }
sub FLT_EPSILON { 2**-23 }
sub FLT_MIN     { 2**-126 }
sub FLT_MAX     { 3.4028234663852886e38 }
sub HUGE_VAL    { 9**9**9 }
sub INFINITY    { 9**9**9 }
sub NAN         { abs(9**9**9 / 9**9**9) }
sub UCHAR_MAX   { 255 }
sub SHRT_MIN    { -32_768 }
sub SHRT_MAX    { 32_767 }
sub USHRT_MAX   { 65_535 }
sub INT_MIN     { -2**31 }
sub INT_MAX     { 2**31 - 1 }
sub UINT_MAX    { 2**32 - 1 }
sub LONG_MIN    { -9_223_372_036_854_775_808 }
sub LONG_MAX    { 9_223_372_036_854_775_807 }
sub ULONG_MAX   { ~0 }

sub pow      ($base, $exponent) { $base**$exponent }
sub lround   ($v)               { int POSIX::round($v) }
sub lrint    ($v)               { int POSIX::rint($v) }
sub isnan    ($v)               { $v != $v ? 1 : 0 }
sub isinf    ($v)               { abs $v == INFINITY() ? $v <=> 0 : 0 }
sub isfinite ($v)               { abs $v < INFINITY() ? 1 : 0 }
sub isnormal ($v)               { DBL_MIN() <= abs $v < INFINITY() ? 1 : 0 }
sub signbit  ($v)               { POSIX::copysign(1, $v) < 0 ? 1 : 0 }
sub scalbn   ($v, $exponent)    { ldexp($v, $exponent) }
sub ilogb    ($v)               { isinf($v) ? INT_MAX() : $v == 0 || $v != $v ? INT_MIN() : int POSIX::logb($v) }

sub nexttoward     ($p, $q) { POSIX::nextafter($p, $q) }
sub isgreater      ($p, $q) { $p > $q              ? 1 : 0 }
sub isgreaterequal ($p, $q) { $p >= $q             ? 1 : 0 }
sub isless         ($p, $q) { $p < $q              ? 1 : 0 }
sub islessequal    ($p, $q) { $p <= $q             ? 1 : 0 }
sub islessgreater  ($p, $q) { $p < $q  || $p > $q  ? 1 : 0 }
sub isunordered    ($p, $q) { $p != $p || $q != $q ? 1 : 0 }

sub modf ($v) {
    my $whole = POSIX::trunc($v);
    return ($v == $whole ? 0 : $v - $whole, $whole);
}

sub frexp ($v) {
    return ($v, 0) if $v == 0 || !isfinite($v);
    my $exponent = int(POSIX::logb($v)) + 1;
    return (ldexp($v, -$exponent), $exponent);
}

# The power of two may be no double, so it comes in parts. The last is the largest, so only it rounds.
sub ldexp ($v, $exponent) {
    my $rest = List::Util::max(-3000, List::Util::min(3000, int $exponent));
    my $final = List::Util::max(-1000, List::Util::min(1000, $rest));
    my $half = int(($rest - $final) / 2);
    return $v * 2**$half * 2**($rest - $final - $half) * 2**$final;
}

package Math::Trig;

sub pi   { POSIX::M_PI() }
sub pi2  { pi() * 2 }
sub pi4  { pi() * 4 }
sub pip2 { pi() / 2 }
sub pip4 { pi() / 4 }
sub Inf  { POSIX::INFINITY() }

sub _within_turn ($angle, $turn) { $angle - int($angle / $turn) * $turn }

sub _converted ($angle, $from, $to, $keep_turns) {
    my $converted = $to / $from * $angle;
    return $keep_turns ? $converted : _within_turn($converted, $to);
}

sub deg2rad  ($angle, $keep_turns = 0) { _converted($angle, 360,   pi2(), $keep_turns) }
sub deg2grad ($angle, $keep_turns = 0) { _converted($angle, 360,   400,   $keep_turns) }
sub rad2deg  ($angle, $keep_turns = 0) { _converted($angle, pi2(), 360,   $keep_turns) }
sub rad2grad ($angle, $keep_turns = 0) { _converted($angle, pi2(), 400,   $keep_turns) }
sub grad2deg ($angle, $keep_turns = 0) { _converted($angle, 400,   360,   $keep_turns) }
sub grad2rad ($angle, $keep_turns = 0) { _converted($angle, 400,   pi2(), $keep_turns) }

sub _require_real ($is_real, $v) {
    die "not supported: a complex result of Math::Trig, for $v\n" if !$is_real;
    return;
}

sub _other_leg ($v) {
    _require_real(abs $v <= 1, $v);
    return sqrt 1 - $v * $v;
}

sub tan    ($v) { sin($v) / cos($v) }
sub cot    ($v) { cos($v) / sin($v) }
sub sec    ($v) { 1 / cos $v }
sub csc    ($v) { 1 / sin $v }
sub asin   ($v) { atan2 $v, _other_leg($v) }
sub acos   ($v) { atan2 _other_leg($v), $v }
sub atan   ($v) { atan2 $v, 1 }
sub acot   ($v) { atan2 1 / ($v <=> 0), abs $v }
sub asec   ($v) { acos(1 / $v) }
sub acsc   ($v) { asin(1 / $v) }
sub cosec  ($v) { csc($v) }
sub cotan  ($v) { cot($v) }
sub acosec ($v) { acsc($v) }
sub acotan ($v) { acot($v) }

sub asin_real ($v) { asin(List::Util::max(-1, List::Util::min(1, $v))) }
sub acos_real ($v) { acos(List::Util::max(-1, List::Util::min(1, $v))) }

sub _mean_of_exponentials ($v, $sign) {
    my $growth = exp $v;
    return $growth == 0 ? $sign * Inf() : ($growth + $sign / $growth) / 2;
}

sub _hyperbolic_ratio ($top, $bottom) { abs $top == abs $bottom ? ($top * $bottom <=> 0) : $top / $bottom }

sub sinh    ($v) { _mean_of_exponentials($v, -1) }
sub cosh    ($v) { _mean_of_exponentials($v, 1) }
sub tanh    ($v) { _hyperbolic_ratio(sinh($v), cosh($v)) }
sub coth    ($v) { _hyperbolic_ratio(cosh($v), sinh($v)) }
sub sech    ($v) { 1 / cosh($v) }
sub csch    ($v) { 1 / sinh($v) }
sub asinh   ($v) { log $v + sqrt $v * $v + 1 }
sub asech   ($v) { acosh(1 / $v) }
sub acsch   ($v) { asinh(1 / $v) }
sub cosech  ($v) { csch($v) }
sub cotanh  ($v) { coth($v) }
sub acosech ($v) { acsch($v) }
sub acotanh ($v) { acoth($v) }

sub acosh ($v) {
    _require_real($v >= 1, $v);
    return log $v + sqrt $v * $v - 1;
}

sub atanh ($v) {
    _require_real(abs $v <= 1, $v);
    return log((1 + $v) / (1 - $v)) / 2;
}

sub acoth ($v) {
    _require_real(abs $v >= 1, $v);
    return log(($v + 1) / ($v - 1)) / 2;
}

sub cylindrical_to_cartesian ($radius, $around, $height) { ($radius * cos $around, $radius * sin $around, $height) }
sub cartesian_to_cylindrical ($east, $north, $height) { (sqrt($east * $east + $north * $north), atan2($north, $east), $height) }

sub spherical_to_cartesian ($radius, $around, $down) {
    return ($radius * cos($around) * sin($down), $radius * sin($around) * sin($down), $radius * cos($down));
}

sub cartesian_to_spherical ($east, $north, $height) {
    my $radius = sqrt $east * $east + $north * $north + $height * $height;
    return ($radius, atan2($north, $east), $radius && acos_real($height / $radius));
}

sub great_circle_distance ($from_around, $from_down, $to_around, $to_down, $radius = 1) {
    my ($from, $to) = (pip2() - $from_down, pip2() - $to_down);
    return ($radius // 1) * acos_real(cos($from) * cos($to) * cos($from_around - $to_around) + sin($from) * sin($to));
}

package List::Util;

sub shuffle (@items) {
    for (my $top = $#items; $top > 0; $top--) {
        my $other = int rand $top + 1;
        @items[$top, $other] = @items[$other, $top];
    }
    return @items;
}

sub head ($count, @items) { @items[0 .. PerCUDA::clamped($count < 0 ? @items + $count : $count, scalar @items) - 1] }
sub tail ($count, @items) { @items[PerCUDA::clamped($count < 0 ? -$count : @items - $count, scalar @items) .. $#items] }

sub uniqnum (@items) { PerCUDA::firsts(\@items, sub ($one, $other) { $one <=> $other }) }
sub uniqstr (@items) { PerCUDA::firsts(\@items, sub ($one, $other) { $one cmp $other }) }
sub uniq    (@items) { uniqstr(@items) }

package builtin;

sub true :prototype()        { !0 }
sub false :prototype()       { !1 }
sub inf :prototype()         { POSIX::INFINITY() }
sub nan :prototype()         { POSIX::NAN() }
sub ceil :prototype($) ($v)  { POSIX::ceil($v) }
sub floor :prototype($) ($v) { POSIX::floor($v) }

sub indexed (@items) { map { ($_, $items[$_]) } keys @items }

package PerCUDA;

sub clamped ($value, $most) { $value < 0 ? 0 : $value > $most ? $most : int $value }

# The offset and the count of what `splice` removes.
sub stretch ($offset, $count, $length) {
    ($offset, $count) = (int $offset, int $count);
    die "Modification of non-creatable array value attempted: subscript $offset is out of range" if $offset < -$length;
    die "splice() offset $offset is out of range, past the end of the array"                     if $offset > $length;
    $offset += $length if $offset < 0;
    return ($offset, clamped($count < 0 ? $length - $offset + $count : $count, $length - $offset));
}

# Takes back the room that `local` made for an element past the end.
sub trim ($items, $length) {
    pop @$items while @$items > $length && !defined $items->[-1];
    return;
}

sub reverse_within ($low, $high, $items) {
    return 0 if $low < 0 || $high >= @$items;
    while ($low < $high) {
        @$items[$low, $high] = @$items[$high, $low];
        $low++;
        $high--;
    }
    return 1;
}

# A merge sort, which is stable as perl's is. It may use up the items' array.
sub sorted ($from, $compare) {
    my ($to, $length) = ([@$from], scalar @$from);
    for (my $width = 1; $width < $length; $width *= 2) {
        for (my $start = 0; $start < $length; $start += 2 * $width) {
            my ($middle, $end)  = (clamped($start + $width, $length), clamped($start + 2 * $width, $length));
            my ($early, $late)  = ($start, $middle);
            for my $at ($start .. $end - 1) {
                my $takes_early = $late == $end || $early < $middle && $compare->($from->[$early], $from->[$late]) < 1;
                $to->[$at] = $from->[$takes_early ? $early++ : $late++];
            }
        }
        ($from, $to) = ($to, $from);
    }
    return $from;
}

sub sorted_as_strings ($items) {
    sorted($items, sub ($one, $other) { $one cmp $other });
}

# The indices of the items, as they would be sorted.
sub order_of ($items, $compare) {
    sorted([keys @$items], sub ($one, $other) { $compare->($items->[$one], $items->[$other]) });
}

sub order_of_strings ($items) {
    order_of($items, sub ($one, $other) { $one cmp $other });
}

# The first of each run of equal items, in their own order.
sub firsts ($items, $compare) {
    my $order = order_of($items, $compare);
    my @is_first = (1) x @$items;
    $is_first[$order->[$_]] = $compare->($items->[$order->[$_ - 1]], $items->[$order->[$_]]) != 0 for 1 .. $#$order;
    return map { $is_first[$_] ? $items->[$_] : () } keys @$items;
}

sub fields ($separator, $text, $limit) {
    my ($start, @fields) = (0);
    while (@fields + 1 != int $limit && (my $end = index $text, $separator, $start) >= 0) {
        push @fields, substr $text, $start, $end - $start;
        $start = $end + length $separator;
    }
    push @fields, substr $text, $start if $text ne '';
    pop @fields while !int $limit && @fields && $fields[-1] eq '';
    return \@fields;
}

# The text with a part replaced, as `substr` does it.
sub replaced ($text, $offset, $count, $part) {
    ($offset, $count) = (int $offset, int $count);
    my $length = length "$text";
    my $start  = $offset < 0 ? $offset + $length : $offset;
    my $end    = $count < 0  ? $length + $count  : $start + $count;
    die "substr outside of string" if $start > $length || $start < 0 && $end < 0;
    $start = 0 if $start < 0;
    return substr("$text", 0, $start) . $part . substr "$text", clamped($end < $start ? $start : $end, $length);
}

# As `split` with a limit, at `//` and at `' '`.
sub leading_characters ($text, $limit) {
    my ($start, @fields) = (0);
    push @fields, substr $text, $start++, 1 while $start < length $text && @fields + 1 != int $limit;
    push @fields, substr $text, $start if $text ne '' && int $limit;
    return \@fields;
}

sub leading_words ($text, $limit) {
    my ($start, @words) = (0);
    for my $end (0 .. length($text) - 1) {
        if (index(" \t\n\r\f\x0b", substr $text, $end, 1) >= 0) {
            push @words, substr $text, $start, $end - $start if $end > $start;
            $start = $end + 1;
        } elsif (@words + 1 == int $limit) {
            last;
        }
    }
    push @words, substr $text, $start if $start < length $text || @words && int $limit;
    return \@words;
}

sub words ($text) {
    my ($start, @words) = (0);
    for my $end (0 .. length $text) {
        next if index(" \t\n\r\f\x0b", substr $text, $end, 1) < 0;
        push @words, substr $text, $start, $end - $start if $end > $start;
        $start = $end + 1;
    }
    return \@words;
}
