# Pure-Perl modules that come with perl.

use v5.36;
use JSON::PP ();
use Math::BigFloat;
use Math::BigInt lib => 'Calc';
use Math::Complex;
use Pod::Simple::Text ();
use Text::Balanced qw(extract_codeblock extract_multiple extract_quotelike);
use Text::Wrap     qw(wrap);

my $scale = shift // 1;

my %workload = (
    'Math::BigInt::Calc' => sub { Math::BigInt->new(7)->bpow(900)->bmul(Math::BigInt->new(300)->bfac)->bsqrt },
    'Math::BigFloat'     => sub { Math::BigFloat->bpi(150)->bexp(60) },
    'Math::Complex'      => sub {
        my $z = cplx(0, 0);
        $z = $z * $z / 3 + sqrt(cplx(-0.1, $_ / 1000)) for 1 .. 300;
        $z;
    },
    'JSON::PP' => sub {
        my $json = JSON::PP->new->canonical->ascii;
        $json->encode($json->decode($json->encode([ map { { id => $_, part => $_ / 8, name => "n\x{e9}$_", on => \1 } } 1 .. 100 ])));
    },
    'Text::Wrap'     => sub { wrap("\t", q{  }, join q{ }, map { 'w' x (1 + $_ * 7 % 11) } 1 .. 2000) },
    'Text::Balanced' => sub {
        my $text = join q{ }, map { qq[{ f("$_}") { 1 } } q(a($_)) plain] } 1 .. 20;
        join q{|}, extract_multiple($text, [ sub { extract_codeblock($_[0], '{}', q{}) }, sub { extract_quotelike($_[0]) } ]);
    },
    'Pod::Simple' => sub {
        my $parser = Pod::Simple::Text->new;
        $parser->output_string(\my $text);
        $parser->parse_string_document(join q{}, map { "=head1 B<Part> $_\n\n=over\n\n=item *\n\nSee L<perl/$_> or C<< x >>.\n\n=back\n\n" } 1 .. 30);
        $text;
    },
);

for my $name (@ARGV ? @ARGV : sort keys %workload) {
    my $result;
    $result = $workload{$name}->() for 1 .. $scale;
    say "$name: $result";
}
