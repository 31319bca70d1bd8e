#!/usr/bin/env perl
# Runs a kernel for percudac: call.pl REQUEST REPLY, where both are the numbers of open files.
#
# Each file holds one list. A list is its length in 8 bytes, a letter for each item, 8 bytes for each item, and
# then the contents of those items that have any:
#
#   q Q d   a number, as `pack` has it       s   a string; its 8 bytes are its length
#   u       undef                            a   an array, as a list      h   a hash, as a list of pairs
#
# The request is pairs of a name and a value, which `answer` reads. The reply is the seconds to load, to copy
# and to run, the values returned, and for each argument its new value, or undef if it has not changed. After
# an error it is the line and the message.

use strict;
use warnings;
no warnings 'recursion';

use List::Util         qw(any);
use Time::HiRes        qw(clock_gettime CLOCK_MONOTONIC);
use PerCUDA            ();
use PerCUDA::Reference ();

my $FILE            = 'percudac-kernel';    # As the text's own #line comments have it.
my $DEEPEST_NESTING = 1000;
my $failed_line     = 0;

sub now { return clock_gettime(CLOCK_MONOTONIC) }

sub read_bytes {
    my ($in, $count) = @_;
    read($in, my $bytes, $count) == $count or die "the request is cut short\n";
    return $bytes;
}

sub read_list {
    my ($in)  = @_;
    my $kinds = read_bytes($in, unpack 'Q', read_bytes($in, 8));
    my @items = unpack $kinds =~ tr/usah/Q/r, read_bytes($in, 8 * length $kinds);
    while ($kinds =~ /([usah])/gx) {
        my ($kind, $item) = ($1, \$items[ pos($kinds) - 1 ]);
        $$item = $kind eq 'u' ? undef : $kind eq 's' ? read_bytes($in, $$item) : read_list($in);
        $$item = {@$$item} if $kind eq 'h';
    }
    return \@items;
}

# Only a value that has been a number makes `&` numeric. A string such as "007" stays one even so.
sub is_number {
    my ($value) = @_;
    no warnings 'numeric';
    return length(q{} & $value) && ($value eq q{} || $value eq q{} . (0 + $value) || $value eq sprintf '%.15g', $value);
}

sub packed_list {
    my ($items, $depth) = @_;
    die "the result is cyclic, or nested more than $DEEPEST_NESTING deep\n" if $depth > $DEEPEST_NESTING + 2;
    my ($kinds, $words, $contents) = (q{}, q{}, q{});
    for my $item (@{ PerCUDA::Reference::contents_of($items) }) {
        my ($kind, $word) = ('u', 0);
        if (ref $item) {
            $kind = { ARRAY => 'a', HASH => 'h' }->{ ref $item } // die "the result holds a @{[ ref $item ]} reference\n";
            $contents .= packed_list($kind eq 'a' ? $item : [ map { $_ => $item->{$_} } sort keys %$item ], $depth + 1);
        } elsif (defined $item && is_number($item)) {
            $word = 0 + $item;
            $kind = $word != int $word || "$word" !~ /\A-?\d+\z/x ? 'd' : $word < 0 || $word >> 63 == 0 ? 'q' : 'Q';
        } elsif (defined $item) {
            utf8::downgrade(my $bytes = $item, 1) or die "the result has a wide character\n";
            ($kind, $word) = ('s', length $bytes);
            $contents .= $bytes;
        }
        $kinds .= $kind;
        $words .= pack $kind =~ tr/usah/Q/r, $word;
    }
    return pack('Q', length $kinds) . $kinds . $words . $contents;
}

sub read_request {
    open my $in, '<&:raw', $ARGV[0] or die "cannot read the request: $!\n";
    seek $in, 0, 0 or die "cannot read the request: $!\n";
    my %request = @{ read_list($in) };
    close $in or die "cannot read the request: $!\n";
    return \%request;
}

# The arguments that must keep their shape or their type.
sub guarded_indices {
    my ($request) = @_;
    my ($types, $parameters) = @{$request}{qw(types parameters)};
    my $is_plain = !@{ $request->{size} };
    return grep { ref $request->{values}[$_] && ($is_plain ? $types->[$_] : $parameters->[$_]{written}) } keys @$types;
}

# Returns the seconds that the call took, and what it returned.
sub timed_call {
    my ($kernel, $request, $grid) = @_;
    srand $request->{seed};
    my $start    = now();
    my $returned = PerCUDA::Reference::call($kernel, $grid, 1, @{ $request->{values} });
    return (now() - $start, $returned);
}

sub silence {
    open STDOUT, '>', '/dev/null' or die "cannot open /dev/null: $!\n";
    open STDERR, '>&', \*STDOUT   or die "cannot open /dev/null: $!\n";
    return;
}

sub answer {
    my $start   = now();
    my $request = read_request();
    my $values  = $request->{values};
    my $grid    = PerCUDA::Reference::lay_out_grid($request, $values);
    my @guarded = guarded_indices($request);
    my $rule_mattered;
    $values->[$_] = PerCUDA::Reference::fixed($values->[$_], $request->{types}[$_], \$rule_mattered) for @guarded;
    my $copied = now();

    silence() if $request->{quiet};
    my $kernel = do { local @ARGV = (); PerCUDA::load_kernel($FILE, $request->{text}) };
    my $loaded = now();
    my @before = $grid ? () : map { packed_list([$_], 2) } @$values;
    my ($seconds, $returned) = timed_call($kernel, $request, $grid);
    my @changed = $grid ? @guarded : grep { packed_list([ $values->[$_] ], 2) ne $before[$_] } keys @$values;
    my @results;
    @results[@changed] = @$values[@changed];

    # Tied rows are slow, and would flatter the other engines. Unless the store rule steered the kernel,
    # it does the same work on plain arrays, and that is the time to report.
    if ($request->{timed} && !$rule_mattered && any { $request->{types}[$_] } @guarded) {
        my $again = read_request();
        silence();
        ($seconds) = timed_call($kernel, $again, PerCUDA::Reference::lay_out_grid($again, $again->{values}));
    }
    return packed_list([ $loaded - $copied, $copied - $start, $seconds, $returned, \@results ], 1);
}

# A message that ends in a newline has no line number, so the line is taken from the stack.
sub note_failed_line {
    my $depth = 0;
    while (my (undef, $file, $line) = caller $depth++) {
        return $failed_line = $line if $file eq $FILE;
    }
    return;
}

sub failure {
    my ($message) = @_;
    $message =~ s/\A \Q$FILE\E :\d+:[ ]error:[ ]//x;
    $message =~ s/(?:[ ]at[ ]\Q$FILE\E[ ]line[ ]\d+[.])?\n\z//x;
    utf8::encode($message) if utf8::is_utf8($message);
    return packed_list([ $failed_line, $message ], 1);
}

# Standard output is for percudac's results.
open STDOUT, '>&', \*STDERR or die "cannot write to standard error: $!\n";
local $| = 1;
local $SIG{__DIE__} = \&note_failed_line;
my $reply = eval { answer() } // failure("$@");

local ($\, $,) = (undef, undef);    # The kernel's file may have set them.
open my $out, '>&=:raw', $ARGV[1] or die "cannot write the reply: $!\n";
print {$out} $reply or die "cannot write the reply: $!\n";
close $out          or die "cannot write the reply: $!\n";
