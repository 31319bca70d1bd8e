package PerCUDA::Report;

# Writes what PERCUDA_REPORT asks for. The entries come from runtime/perl/inplace/profile.hpp.

use v5.36;

my $SMALLEST_SHARE = 0.01;    # Of the time of all entries.

# What would spare a loop the ops that perl has to do for it, by perl's words for them.
my @ADVICE = (
    [ qr/match|substitution|split|regexp/x,   'match and split before the loop, and keep the numbers in an array' ],
    [ qr/print|say|<HANDLE>|read|write/x,     'keep reading and printing in a loop of their own' ],
    [ qr/concatenation|string|join|sprintf/x, 'work on numbers, and make the strings afterwards' ],
    [ qr/anonymous|bless|private|slice/x,     'make arrays, hashes and objects before the loop, and use them again' ],
    [ qr/sort/x,                              'sort once, outside the loop' ],
    [ qr/subroutine|method/x,                 'call a small Perl sub there, or move the call out of the loop' ],
    [ qr/[(] [-+*\/%<>=!]+ [)]/x,             'add 0 to numbers as they are read, so that they are no longer strings' ],
);

# Such ops only tidy up after others.
my $IS_TIDYING = join q{|}, qw(finalizer iterator loop block exit return last next);

sub write_to ($target) {
    local ($@, $!) = (q{}, 0);    ## no critic (RequireLocalizedPunctuationVars)
    my @rows = rows(PerCUDA::Glue::profile() // []);
    my $text = $target =~ /[.]json \z/ix ? json(@rows) : table(@rows);
    return print {*STDERR} $text if $target eq '1';
    if (open my $file, '>', $target) {
        return if print({$file} $text) && close $file;
    }
    return print {*STDERR} "PerCUDA cannot write its report to $target: $!\n";
}

sub rows ($entries) {
    my $total = 0;
    $total += $_->{seconds} for @$entries;
    my @shown = grep { ($_->{what} =~ /\A sub/x && $_->{reason}) || $_->{engine} || $_->{seconds} > $total * $SMALLEST_SHARE } @$entries;
    return map { row($_) } sort { $b->{seconds} <=> $a->{seconds} || $a->{place} cmp $b->{place} } @shown;
}

sub row ($entry) {
    my @ops = sort { $b->{count} <=> $a->{count} || $a->{what} cmp $b->{what} }
      grep { $_->{what} !~ /$IS_TIDYING/x && $_->{count} * 10 > $entry->{count} } $entry->{left_to_perl}->@*;
    my ($reason) = $entry->{reason} =~ /\A (.+)/x;
    $reason =~ s/\A (?: (.+?) : (\d+) (?: : \d+ )? :[ ] )? error:[ ] (.*)/$3 . ($1 ? ", at $1 line $2" : q{})/ex if $reason;
    my ($advice) = map { advice_for($_->{what}) } @ops;
    return {
        $entry->%{qw(what place seconds count)},
        ran_on       => $entry->{engine} || 'in place',
        left_to_perl => \@ops,
        reason       => $reason,
        advice       => $advice,
    };
}

sub advice_for ($op) {
    return map { $_->[1] } grep { $op =~ $_->[0] } @ADVICE;
}

sub json (@rows) {
    require JSON::PP;
    return JSON::PP->new->canonical->pretty->encode(\@rows);
}

sub table (@rows) {
    return "PerCUDA: no loop or kernel took a time worth reporting.\n" if !@rows;
    return join q{}, sprintf("PerCUDA: %s  %-9s %s\n", 'seconds', 'ran on', 'what'), map { lines($_) } @rows;
}

sub lines ($row) {
    my $unit = $row->{what} =~ /\A sub/x || $row->{ran_on} ne 'in place' ? 'run' : 'iteration';
    my @ops = map { "$_->{what} at $_->{place}" } grep { defined } $row->{left_to_perl}->@[ 0 .. 2 ];
    my @notes = (
        (map { "left to perl: $_" } @ops),
        ($row->{reason} ? "not compiled whole: $row->{reason}" : ()),
        ($row->{advice} ? "to go faster: $row->{advice}"       : ()),
    );
    my $count = "$row->{count} $unit" . ($row->{count} == 1 ? q{} : 's');
    return sprintf("%16.3f  %-9s %s at %s, %s\n", $row->@{qw(seconds ran_on what place)}, $count),
      map { q{ } x 30 . "$_\n" } @notes;
}

1;
