#!/usr/bin/perl
# args: 3 4
# All that surrounds the kernel is stepped over.
use PerCUDA;

package Shape;
sub new { my $class = shift; bless { @_, 's' => 1, y => 2 }, $class }
sub name { local $_ = ref shift; s{::}{/}g; tr/a-z/A-Z/; m#\}# ? "}" : $_ }

package main;

=head1 NAME

sub decoy { ' }

=cut

my $usage = <<"ONE" . <<'TWO';
an open { and a "
ONE
a closed } and a '
TWO

format REPORT =
@<<<< } @###.##
$name, $size
.

sub hypotenuse ($$) :Kernel { sqrt($_[0] * $_[0] + $_[1] * $_[1]) }

sub main {
    open(my $in, "<", $ARGV[0]) || die "$0: $!";
    while (<$in>) { chomp; next if /^\s*#/ or $. / 2 > 9; print STDERR "$1 $'\n" if m{(\d+)/}x }
}

1;
__END__
sub { " '
