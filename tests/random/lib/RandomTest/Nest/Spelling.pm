package RandomTest::Nest::Spelling;

# Spells an outline in Perl, in the idioms that people use, as nodes of the tree that RandomTest::Tree shrinks.
#
# A style is a hash. `arrays` says of each whether it `is_flat`, `is_own` (a `my` array) or `grows`. `c_style` is the
# share of C-style loops, and `row_variables` that of rows which get a name. `last_index` may stand for n - 1.
use v5.36;

use Exporter   qw(import);
use List::Util qw(reduce uniq);

use RandomTest::Nest::Outline qw(%ARRAYS $ELEMENT chance text_in);

our @EXPORT_OK = qw(scalars_in spelt);

my $KEYWORD = qr/(?: abs | if | int | max | min | my | next | sqrt | unless ) \b/x;
my $NAME    = qr/(?<! [\w\$\@] ) (?! $KEYWORD ) ([[:alpha:]] \w*)/x;

sub scalars_in ($outline) {
    return uniq grep { !$ARRAYS{$_} } text_in($outline) =~ /$NAME/gx;
}

sub grouped ($text) { return $text =~ /\A \w+ \z/x ? $text : "($text)" }

sub element ($style, $array, @subscripts) {
    my $kind = $style->{arrays}{$array};
    return "$array\->[" . (reduce { grouped($a) . " * n + $b" } @subscripts) . ']' if $kind->{is_flat};
    my $row = $style->{rows}{"$array $subscripts[0]"};
    shift @subscripts if $row;
    return ($row // $array) . ($kind->{is_own} && !$row ? q{} : '->') . join q{}, map { "[$_]" } @subscripts;
}

sub in_perl ($style, $text) {
    return $text =~ s/$ELEMENT/element($style, "$1", split m{,[ ]}x, "$2")/gerx =~ s/$NAME/\$$1/grx;
}

# The declarations of some rows that the loop's counter chooses, which are added to the style.
sub name_rows ($style, $loop) {
    my ($counter, @declarations) = $loop->{counter};
    for my $row (uniq text_in($loop->{body}) =~ /\b (\w \[ $counter (?: [ ] [-+] [ ] 1 )? ) ,/gx) {
        my ($array, $subscript) = split /\[/x, $row;
        next if $style->{arrays}{$array}{is_flat} || $style->{arrays}{$array}{grows} || !chance($style->{row_variables});
        my $name = "${array}_$counter" . @declarations;
        push @declarations, in_perl($style, "my $name = $row];");
        $style->{rows} = { $style->{rows}->%*, "$array $subscript" => $name };
    }
    return @declarations;
}

sub c_header ($loop, $low, $high) {
    my ($counter, $stride) = ("\$$loop->{counter}", $loop->{stride});
    return "for (my $counter = $high; $counter >= $low; $counter" . ($stride ? " -= $stride)" : '--)') if $loop->{goes_down};
    my $test = $high =~ /\A (.*) [ ] - [ ] 1 \z/x ? "< $1" : "<= $high";
    return "for (my $counter = $low; $counter $test; $counter" . ($stride ? " += $stride)" : '++)');
}

sub loop ($outer_style, $loop) {
    my $style = {%$outer_style};
    my ($low, $high) = map { in_perl($style, $_) } $loop->@{qw(low high)};
    $high = $style->{last_index} if $style->{last_index} && $high eq '$n - 1';
    my @body = (name_rows($style, $loop), spelt($style, $loop->{body}));
    return c_header($loop, $low, $high), ' {', @body, '}' if $loop->{stride} || chance($style->{c_style});

    my $range = ($loop->{goes_down} ? 'reverse ' : q{}) . "$low .. $high";
    return "for my \$$loop->{counter} ($range) {", @body, '}' if @body > 1 || !takes_modifier($loop) || chance(0.8);
    return in_perl($style, $loop->{body}[0]{text}) =~ s/\$ $loop->{counter} \b/\$_/grx . " for $range;";
}

sub takes_modifier ($step) {
    my ($only, @others) = $step->{body}->@*;
    return !@others && ($only->{text} // 'my') !~ /\A (?: my | next ) \b/x;
}

sub step ($style, $step) {
    return loop($style, $step)                   if $step->{counter};
    return in_perl($style, $step->{text}) . q{;} if !$step->{body};
    return in_perl($style, "$step->{body}[0]{text} if $step->{test};") if takes_modifier($step) && chance(0.5);
    return in_perl($style, "if ($step->{test}) {"), spelt($style, $step->{body}), '}';
}

sub spelt ($style, $body) {
    return map { [ 'statement', step($style, $_) ] } @$body;
}

1;
