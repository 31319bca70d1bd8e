package PerCUDA::Report;

# Writes what PERCUDA_REPORT asks for. The entries come from runtime/perl/inplace/profile.hpp.

use v5.36;

my $SMALLEST_SHARE = 0.01;    # Of the time of all entries.

# For the ops that perl has to do for a loop: their names, what to call them if not as perl does, and what would spare them.
my @OPS = (
    [ 'match subst split regcomp trans', undef, 'match and split before the loop, and keep the numbers in an array' ],
    [ 'print prtf say readline read sysread syswrite', undef, 'keep reading and printing in a loop of their own' ],
    [ 'concat multiconcat stringify join sprintf repeat', undef, 'work on numbers, and make the strings afterwards' ],
    [ 'anonlist anonhash padav padhv rv2av rv2hv aassign aslice hslice flop reverse splice', 'a whole array, hash or list', 'work on single elements, in arrays that are made before the loop' ],
    [ 'sort', undef, 'sort once, outside the loop' ],
    [ 'local', '`local`', 'use a `my` variable, or pass the value as an argument' ],
    [ 'anoncode srefgen refgen', 'a new closure or reference', 'make it before the loop, or write a block for List::Util as a `for`' ],
    [ 'entersub', 'a call that is recursive, has a long list, or is of XS', 'pass references and not lists, and write a recursion as a loop' ],
    [ 'add subtract multiply divide modulo pow lt le gt ge eq ne', undef, 'use plain numbers there, and not strings, undef or objects' ],
);
my %ABOUT;
for my $row (@OPS) { $ABOUT{$_} = { what => $row->[1], advice => $row->[2] } for split q{ }, $row->[0] }

# Such ops only tidy up after others.
my %IS_TIDYING = map { $_ => 1 } qw(enter enteriter enterloop iter unstack nextstate mapwhile grepwhile
  leave leaveloop leavesub return last next);

sub write_to ($target, $entries) {
    local ($@, $!, $,, $\) = (q{}, 0, undef, undef);    ## no critic (RequireLocalizedPunctuationVars)
    my @rows = rows($entries);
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
    my @shown = grep { $_->{seconds} > $total * $SMALLEST_SHARE || ($_->{place} && ($_->{engine} || $_->{reason})) } @$entries;
    return map { row($_) } sort { $b->{seconds} <=> $a->{seconds} || $a->{place} cmp $b->{place} } @shown;
}

sub row ($entry) {
    my @ops = sort { $b->{count} <=> $a->{count} || $a->{what} cmp $b->{what} }
      grep { !$IS_TIDYING{ $_->{op} } && $_->{count} * 10 > $entry->{count} } $entry->{left_to_perl}->@*;
    my ($reason) = $entry->{reason} =~ /\A (.+)/x;
    $reason =~ s/\A (?: (.+?) : (\d+) (?: : \d+ )? :[ ] )? error:[ ] (.*)/$3 . ($1 ? ", at $1 line $2" : q{})/ex if $reason;
    my ($advice) = map { $ABOUT{ $_->{op} } ? $ABOUT{ $_->{op} }{advice} : () } @ops;
    $_->{what} = $ABOUT{ $_->{op} }{what} // $_->{what} for grep { $ABOUT{ $_->{op} } } @ops;
    return {
        $entry->%{qw(what place seconds count)},
        ran_on       => $entry->{engine} || 'in place',
        left_to_perl => \@ops,
        reason       => $reason,
        advice       => $advice,
    };
}

sub json (@rows) {
    require JSON::PP;
    return JSON::PP->new->canonical->pretty->encode(\@rows);
}

sub table (@rows) {
    return join q{}, sprintf("PerCUDA: %s  %-9s %s\n", 'seconds', 'ran on', 'what'), map { lines($_) } @rows;
}

sub lines ($row) {
    my $unit = $row->{what} =~ /\A sub/x || $row->{ran_on} ne 'in place' ? 'run' : 'iteration';
    my %is_listed;
    my @ops = grep { !$is_listed{$_}++ } map { "$_->{what} at $_->{place}" } grep { defined } $row->{left_to_perl}->@[ 0 .. 2 ];
    my @notes = (
        (map { "left to perl: $_" } @ops),
        ($row->{reason} ? "not compiled whole: $row->{reason}" : ()),
        ($row->{advice} ? "to go faster: $row->{advice}"       : ()),
    );
    my $count = $row->{count} ? ", $row->{count} $unit" . ($row->{count} == 1 ? q{} : 's') : q{};
    my $what  = $row->{place} ? "$row->{what} at $row->{place}$count" : 'the rest, which is in no loop';
    return sprintf("%16.3f  %-9s %s\n", $row->@{qw(seconds ran_on)}, $what),
      map { q{ } x 30 . "$_\n" } @notes;
}

1;
