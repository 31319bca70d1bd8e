package PerCUDA::Functions;

# What perl does for compiled code, in a kernel that must not fall back. See src/lower/host_calls.cpp and
# src/lower/patterns.cpp for the other side.

use strict;
use feature 'fc';

## no critic (RequireUseWarnings, RequireArgUnpacking): $^W stands for the kernel's warnings

my $MOST_PATTERNS = 1000;
my %patterns;

# Gives a reference to the results, or else the text of a warning or an error, which the kernel then places.
sub perform {
    my ($function, $wants_list, $warns) = splice @_, 0, 3;
    my ($problem, @results);
    local $^W = $warns;
    local $SIG{__WARN__} = sub { $problem //= shift };
    my $call = $function =~ /\A -> (.+)/xs ? method_named("$1") : \&$function;
    if (!eval { @results = $wants_list ? $call->(@_) : scalar $call->(@_); 1 }) {
        die $@ if ref $@;    ## no critic (RequireCarping): an object goes to the kernel's caller
        $problem = $@;
    }
    return defined $problem ? $problem =~ s/(?: [ ]at[ ] .* [ ]line[ ]\d+ .* )? \n \z//xr : \@results;
}

sub method_named {
    my ($name) = @_;
    return sub { shift->$name(@_) };
}

sub call_pack      { return pack shift, @_ }
sub call_sprintf   { return sprintf shift, @_ }
sub call_unpack    { return unpack $_[0], $_[1] }
sub call_hex       { return hex shift }
sub call_oct       { return oct shift }
sub call_quotemeta { return quotemeta shift }
sub call_fc        { return fc shift }

# The flags are those of the operator, and `w` for a `split` to which one blank means any run of them.
sub pattern_of {
    my ($flags, @parts) = @_;
    return $parts[0] if @parts == 1 && re::is_regexp($parts[0]);
    my $source = join q{}, @parts;
    $flags =~ tr/grw//d;
    %patterns = () if keys %patterns > $MOST_PATTERNS;
    return $patterns{"$flags $source"} //= compiler_for($flags)->($source);
}

sub compiler_for {
    my ($flags) = @_;
    return $patterns{$flags} //= eval "sub { qr/\$_[0]/$flags }";    ## no critic (ProhibitStringyEval)
}

# An empty pattern means the last that matched, which was not in this file.
sub search_of {
    die "not supported: a match with an empty pattern\n" if !re::is_regexp($_[1]) && !grep { length } @_[ 1 .. $#_ ];
    return pattern_of(@_);
}

sub groups_in {
    my ($text) = @_;
    return map { defined $-[$_] ? substr $text, $-[$_], $+[$_] - $-[$_] : undef } 0 .. $#+;
}

sub quoted { return pattern_of(@_[ 1 .. $#_ ]) }

sub groups {
    my $text    = shift;
    my $pattern = search_of(@_);
    return $text =~ $pattern ? groups_in($text // q{}) : ();
}

sub all_matches {
    my $text    = shift;
    my $pattern = search_of(@_);
    return $text =~ /$pattern/g;    ## no critic (RequireExtendedFormatting)
}

sub pieces {
    my $text    = q{} . shift;
    my $pattern = search_of(@_);
    my ($width, $done, @pieces) = (1, 0);
    while ($text =~ /$pattern/g) {    ## no critic (RequireExtendedFormatting)
        push @pieces, substr($text, $done, $-[0] - $done), groups_in($text);
        ($width, $done) = ($#+ + 2, $+[0]);
        last if index($_[0], 'g') < 0;
    }
    return ("$width", @pieces, substr $text, $done);
}

sub fields {
    my ($text, $flags, $limit, @parts) = @_;
    my $source = join q{}, @parts;
    return split q{ }, $text, $limit if $source eq q{ } && index($flags, 'w') >= 0;
    return split pattern_of($flags, @parts), $text, $limit;
}

1;
