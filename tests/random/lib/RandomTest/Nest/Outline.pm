package RandomTest::Nest::Outline;

# A nest before it is spelt in Perl. An outline is a list of steps, and a step is a hash:
#
#   a loop          counter, low, high, stride, goes_down, body     written `for i 0, n - 1` or `down i 0, n - 1`
#   a condition     test, body                                      written `if i > 0`
#   a statement     text                                            written `A[i, j] += alpha * u[j]`
#
# A body is indented. Names have no sigils, and an array's name says what it holds.
use v5.36;

use Exporter qw(import);

our @EXPORT_OK = qw(%ARRAYS $ELEMENT chance outlines_in pick places_in text_in);

# A table is written before it is read, so it may start empty.
our %ARRAYS = (
    (map { $_ => { rank => 1 } } qw(u v)),
    (map { $_ => { rank => 2 } } qw(A B C)),
    (map { $_ => { rank => 3 } } qw(G H)),
    (map { $_ => { rank => 1, is_whole => 1 } } qw(p q)),
    (map { $_ => { rank => 2, is_whole => 1 } } qw(P Q)),
    r => { rank => 1, is_table => 1 },
    Z => { rank => 2, is_table => 1 },
    L => { rank => 2, is_table => 1, is_whole => 1 },
);

# Captures the array's name and its subscripts.
our $ELEMENT = qr/\b (\w) \[ ([^]]*) \]/x;

sub pick   (@choices) { return $choices[ rand @choices ] }
sub chance ($share)   { return rand() < $share }

sub step_for ($line, $body) {
    if (my ($way, $counter, $low, $high) = $line =~ /\A (for|down) [ ] (\w+) [ ] ([^,]+) , [ ] (.+)/x) {
        return { counter => $counter, low => $low, high => $high, goes_down => $way eq 'down', body => $body };
    }
    return $line =~ /\A if [ ] (.+)/x ? { test => $1, body => $body } : { text => $line };
}

sub parsed ($indented) {
    my @blocks = split /^ (?=\S)/mx, $indented =~ s/^ [ ]{2}//gmrx;
    return [ map { step_for(s/\n.*//rsx, parsed(s/.*\n?//rx)) } @blocks ];
}

sub outlines_in ($path) {
    open my $file, '<', $path or die "$path: $!\n";
    my $text = join q{}, grep { !/\A \s* (?: [#] | \z )/x } <$file>;
    close $file;
    return map { parsed($_) } grep { length } split /^ \w+ : \n/mx, $text;
}

# Each step at any depth, with the body that holds it, its index there, and the counters around it, outermost first.
sub places_in ($body, @counters) {
    my @places;
    for my $index (keys @$body) {
        my $step = $body->[$index];
        push @places, { step => $step, body => $body, index => $index, counters => \@counters };
        push @places, places_in($step->{body}, @counters, $step->{counter} // ()) if $step->{body};
    }
    return @places;
}

# All the expressions of a body, to be searched for names.
sub text_in ($body) {
    return join q{ }, grep { defined } map { $_->{step}->@{qw(low high test text)} } places_in($body);
}

1;
