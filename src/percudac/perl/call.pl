#!/usr/bin/env perl
# Runs a grid kernel for percudac: call.pl REQUEST REPLY, where both are the numbers of open files.
#
# The request is the line "KERNEL GRID TIMED LENGTH", that many bytes of Perl, and then for each argument the
# line "WRITTEN TYPE SHAPE" and its elements. A scalar has no SHAPE; the TYPE `any` is none.
# The reply is the line "done LOAD COPY RUN", in seconds, and the elements of each written argument;
# or the line "failed LINE" and a message.
# Elements are one letter each (q, Q or d as in pack, or u for undef), and then 8 bytes each.

use strict;
use warnings;

use List::Util  qw(any product);
use Time::HiRes qw(clock_gettime CLOCK_MONOTONIC);
use PerCUDA           ();
use PerCUDA::TypedRow ();

my $FILE = 'percudac-kernel';
my ($x, $y, $z) = PerCUDA::subscripts();
my $failed_line = 0;

sub now { return clock_gettime(CLOCK_MONOTONIC) }

sub read_bytes {
    my ($in, $count) = @_;
    read($in, my $bytes, $count) == $count or die "the request is cut short\n";
    return $bytes;
}

sub read_request {
    my ($in) = @_;
    my ($name, $grid, $timed, $length) = split q{ }, readline $in;
    my %request = (name => $name, grid => [ split /x/x, $grid ], timed => $timed, arguments => []);
    $request{text} = read_bytes($in, $length);
    while (my $line = readline $in) {
        my ($written, $type, $shape) = split q{ }, $line;
        my %argument = (written => $written, type => $type, shape => [ split /x/x, $shape // q{} ]);
        my $count    = product @{ $argument{shape} };
        @argument{qw(kinds bits)} = (read_bytes($in, $count), read_bytes($in, 8 * $count));
        push @{ $request{arguments} }, \%argument;
    }
    return \%request;
}

sub unpack_row {
    my ($argument, $start, $length) = @_;
    my $kinds = substr $argument->{kinds}, $start, $length;
    my @row   = unpack $kinds =~ tr/u/q/r, substr $argument->{bits}, 8 * $start, 8 * $length;
    $row[ pos($kinds) - 1 ] = undef while $kinds =~ /u/gx;
    return \@row;
}

sub pack_elements {
    my ($array, $depth, $kinds, $bits) = @_;
    if ($depth > 1) {
        pack_elements($_, $depth - 1, $kinds, $bits) for @$array;
        return;
    }
    for my $element (@$array) {
        die "the kernel stored a reference where a number belongs\n" if ref $element;
        my $value      = 0 + ($element // 0);
        my $is_integer = $value == int $value && "$value" =~ /\A-?\d+\z/x;
        my $kind       = !$is_integer ? 'd' : $value < 0 || $value >> 63 == 0 ? 'q' : 'Q';
        $$kinds .= defined $element ? $kind : 'u';
        $$bits  .= pack $kind, $value;
    }
    return;
}

# The nested arrays from element $start on. With $rule_mattered, written arrays keep their shape and type.
sub nested_arrays {
    my ($argument, $rule_mattered, $start, $length, @inner) = @_;
    my $stride = product @inner;
    my $array =
      @inner
      ? [ map { nested_arrays($argument, $rule_mattered, $start + $_ * $stride, @inner) } 0 .. $length - 1 ]
      : unpack_row($argument, $start, $length);
    return $array if !$rule_mattered || !$argument->{written};

    if (@inner || $argument->{type} eq 'any') {
        Internals::SvREADONLY(@$array, 1);    # Its length, not its elements.
        return $array;
    }
    tie my @row, 'PerCUDA::TypedRow', $argument->{type}, $array, $rule_mattered;
    return \@row;
}

sub perl_values {
    my ($arguments, $rule_mattered) = @_;
    return map {
        @{ $_->{shape} } ? nested_arrays($_, $rule_mattered, 0, @{ $_->{shape} }) : unpack_row($_, 0, 1)->[0]
    } @$arguments;
}

# Calls the kernel for each cell, and returns the seconds. The last subscript has a loop to itself, so that
# perl pays for no more than a hand-written loop would.
sub run_grid {
    my ($kernel, $grid, @values) = @_;
    my ($outer, $middle, $inner) = ((map { \my $unused } @$grid .. 2), ($x, $y, $z)[ keys @$grid ]);
    my ($planes, $rows, $columns) = ((1) x (3 - @$grid), @$grid);
    ($$x, $$y, $$z) = (0, 0, 0);
    my $start = now();
    for my $plane (0 .. $planes - 1) {
        for my $row (0 .. $rows - 1) {
            ($$outer, $$middle) = ($plane, $row);
            for my $column (0 .. $columns - 1) {
                $$inner = $column;
                $kernel->(@values);
            }
        }
    }
    return now() - $start;
}

sub load_quietly {
    my ($request) = @_;
    local @ARGV = ();
    local *STDOUT = *STDERR;    # Standard output is for percudac's results.
    return PerCUDA::load_kernel($FILE, $request->{text}, $request->{name});
}

sub answer {
    my ($request) = @_;
    my ($arguments, $grid) = @{$request}{qw(arguments grid)};
    my $start  = now();
    my $kernel = load_quietly($request);
    my $loaded = now();
    my @values = perl_values($arguments, \my $rule_mattered);
    my $copied = now();

    # A file that turns no warnings on gets them too; `no warnings` still holds.
    local $^W = 1;
    local $SIG{__WARN__} = sub { die $_[0] if $_[0] =~ /uninitialized|isn't[ ]numeric/x };    ## no critic (RequireCarping)
    my $seconds = run_grid($kernel, $grid, @values);

    # Tied rows are slow, and would flatter the other engines. Unless the store rule steered the kernel,
    # it does the same work on plain arrays, and that is the time to report.
    if ($request->{timed} && !$rule_mattered && any { $_->{written} && $_->{type} ne 'any' } @$arguments) {
        $seconds = run_grid($kernel, $grid, perl_values($arguments, undef));
    }

    my $reply = sprintf "done %.9f %.9f %.9f\n", $loaded - $start, $copied - $loaded, $seconds;
    for my $index (grep { $arguments->[$_]{written} } keys @$arguments) {
        my ($kinds, $bits) = (q{}, q{});
        pack_elements($values[$index], scalar @{ $arguments->[$index]{shape} }, \$kinds, \$bits);
        $reply .= $kinds . $bits;
    }
    return $reply;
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
    $message =~ s/(?:[ ]at[ ]\Q$FILE\E[ ]line[ ]\d+[.])?\n\z//x;
    $message =~ s/\AModification[ ]of[ ]a[ ]read-only[ ].*/out of range: a write past the end of an array/x;
    $message =~ s/\AModification[ ]of[ ]non-creatable[ ].*subscript[ ](\S+)/index $1 is out of range/x;
    return "failed $failed_line\n$message";
}

open my $in, '<&=:raw', $ARGV[0] or die "cannot read the request: $!\n";
my $request = read_request($in);
close $in or die "cannot read the request: $!\n";

local $SIG{__DIE__} = \&note_failed_line;
my $reply = eval { answer($request) } // failure("$@");

local ($\, $,) = (undef, undef);    # The kernel's file may have set them.
open my $out, '>&=:raw', $ARGV[1] or die "cannot write the reply: $!\n";
print {$out} $reply or die "cannot write the reply: $!\n";
close $out          or die "cannot write the reply: $!\n";
