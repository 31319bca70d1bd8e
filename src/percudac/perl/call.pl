#!/usr/bin/env perl
# Runs a kernel for percudac: call.pl REQUEST REPLY, as PerCUDA::Wire describes.
#
# The request is pairs of a name and a value, which `answer` reads. The reply is the seconds to load, to copy
# and to run, the values returned, and for each argument its new value, or undef if it has not changed. After
# an error it is the line and the message.

use strict;
use warnings;

use List::Util         qw(any);
use PerCUDA            ();
use PerCUDA::Reference ();
use PerCUDA::Wire      qw(now packed_list read_request silence write_reply);

my $FILE        = 'percudac-kernel';    # As the text's own #line comments have it.
my $failed_line = 0;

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
write_reply(eval { answer() } // failure("$@"));
