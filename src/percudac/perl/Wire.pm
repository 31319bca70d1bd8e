package PerCUDA::Wire;

# The exchange between percudac and a script that it starts as SCRIPT REQUEST REPLY. Both are the numbers of open
# files.
#
# Each file holds one list. A list is its length in 8 bytes, a letter for each item, 8 bytes for each item, and
# then the contents of those items that have any:
#
#   q Q d   a number, as `pack` has it       s   a string; its 8 bytes are its length
#   u       undef                            a   an array, as a list      h   a hash, as a list of pairs

use strict;
use warnings;
no warnings 'recursion';

use Exporter           qw(import);
use Time::HiRes        qw(clock_gettime CLOCK_MONOTONIC);
use PerCUDA::Reference ();

our @EXPORT_OK = qw(now packed_list read_request silence write_reply);

my $DEEPEST_NESTING = 1000;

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

sub silence {
    open STDOUT, '>', '/dev/null' or die "cannot open /dev/null: $!\n";
    open STDERR, '>&', \*STDOUT   or die "cannot open /dev/null: $!\n";
    return;
}

sub write_reply {
    my ($reply) = @_;
    local ($\, $,) = (undef, undef);    # The kernel's file may have set them.
    open my $out, '>&=:raw', $ARGV[1] or die "cannot write the reply: $!\n";
    print {$out} $reply or die "cannot write the reply: $!\n";
    close $out          or die "cannot write the reply: $!\n";
    return;
}

1;
